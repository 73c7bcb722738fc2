package karpkit

// Findings about the Karpenter of a live cluster. Errors that leave nothing to
// work with cannot be ignored.
const (
	// CodeNotInstalled means that the cluster does not serve the pools and
	// classes of Karpenter on AWS.
	//
	// Fix: check that it is the cluster you mean, and install Karpenter and its CRDs.
	CodeNotInstalled Code = "not-installed"

	// CodeAutoMode means that the cluster runs EKS Auto Mode, whose Karpenter is
	// managed by AWS, shows no release and takes no EC2NodeClass. It is info
	// where a Karpenter of your own may run beside it.
	//
	// Fix: render pools that point at Auto Mode's NodeClass for a release that
	// you name, and apply them with kubectl.
	CodeAutoMode Code = "auto-mode"

	// CodePermissionMissing means that the server denied a request. It is info
	// where only a check was skipped. As an error, only a preflight can ignore it.
	//
	// Fix: grant the verb on the resource that the finding names.
	CodePermissionMissing Code = "permission-missing"

	// CodeReleaseInferred means that the controller's Deployment is absent, may
	// not be read or shows no version, so the lowest release that fits the CRDs
	// stands in. Later releases may have the same CRDs.
	//
	// Fix: allow listing Deployments, and keep the version in the image's tag or
	// the label app.kubernetes.io/version.
	CodeReleaseInferred Code = "release-inferred"

	// CodeControllerUnsettled means that the controller is scaled to zero, is in
	// the middle of a rollout, or is not the only one.
	//
	// Fix: run one controller, and let its rollout finish.
	CodeControllerUnsettled Code = "controller-unsettled"

	// CodeCRDsOutdated means that the CRDs are older than the controller, as
	// they are after a Helm upgrade of the controller's chart alone. It is an
	// error where the server would drop or refuse a field of the input, or does
	// not serve the controller's API at all.
	//
	// Fix: install the karpenter-crd chart of the controller's version.
	CodeCRDsOutdated Code = "crds-outdated"

	// CodeCRDsAhead means that the CRDs are newer than the controller, so the
	// server takes fields that the controller ignores. It is an error where they
	// lack a field of the input or the controller's API.
	//
	// Fix: bring the controller and the CRDs to one version.
	CodeCRDsAhead Code = "crds-ahead"

	// CodeRivalController means that Cluster Autoscaler or Node Termination
	// Handler runs beside Karpenter, and may act on the same pods or nodes.
	//
	// Fix: remove it, or keep it to the nodes that Karpenter does not manage.
	CodeRivalController Code = "rival-controller"
)

// Findings about applying to a live cluster, and exporting from one. Errors
// that stop a write cannot be ignored, but for a class that is not found.
const (
	// CodeClassNotFound means that a pool points at a class that is neither in
	// the input nor in the cluster, so it launches nothing.
	//
	// Fix: correct the name, or add the class.
	CodeClassNotFound Code = "class-not-found"

	// CodeServerRefuses means that the API server, or an admission webhook or
	// policy of the cluster, refused an object.
	//
	// Fix: change the object as the server's message says.
	CodeServerRefuses Code = "server-refuses"

	// CodeFieldConflict means that another field manager has set a field to
	// another value.
	//
	// Fix: keep that value, or take ownership and stop the other manager from
	// setting it.
	CodeFieldConflict Code = "field-conflict"

	// CodeFieldKept means that a live object has a field that the input lacks,
	// and keeps it because another field manager owns it.
	//
	// Fix: none if it is wanted; else remove it with the tool that set it.
	CodeFieldKept Code = "field-kept"

	// CodeNodesReplaced means that the input replaces a pool's running nodes, or
	// may. It is a warning in a preflight, and an error in an apply that does
	// not allow replacement.
	//
	// Fix: allow replacement, or undo the change that the finding names.
	CodeNodesReplaced Code = "nodes-replaced"

	// CodeOrphaned means that the field manager applied an object which the
	// input no longer has. It stays in the cluster.
	//
	// Fix: delete it if it is no longer wanted; deleting a pool removes its nodes.
	CodeOrphaned Code = "orphaned"

	// CodeBeingDeleted means that a live object is being deleted, and waits only
	// for its finalizers.
	//
	// Fix: wait until it is gone, and apply it again if it is wanted.
	CodeBeingDeleted Code = "being-deleted"

	// CodeNameInBothAPIs means that an alpha and a v1beta1 object share a name on
	// 0.32, where they are separate objects. An export renames the alpha one.
	//
	// Fix: finish the move to v1beta1, and delete the alpha object.
	CodeNameInBothAPIs Code = "name-in-both-apis"

	// CodeApplyIncomplete means that writing failed after the dry run had
	// passed, so only some of the objects were applied.
	//
	// Fix: remove the cause and apply again, which finishes the job.
	CodeApplyIncomplete Code = "apply-incomplete"
)
