package karpkit

// Findings about migrating files. These are stricter than the CRD.
const (
	// CodeRequiredStop means that the cluster cannot go straight between the two
	// releases. It is also given when alpha objects must run beside the new ones
	// for a while, since a GitOps controller that prunes them deletes their nodes.
	//
	// Fix: follow the path that karpkit versions --from --to prints, and keep
	// the old objects until their nodes are gone.
	CodeRequiredStop Code = "required-stop"

	// CodeGlobalSettings means that alpha kept settings in the controller's Helm
	// values, such as tags and the default instance profile, which classes must
	// now carry.
	//
	// Fix: copy what you set under settings.aws into each class.
	CodeGlobalSettings Code = "global-settings"

	// CodeRetiredKey means that a document uses a label, annotation or taint that
	// the target release does not set or honour.
	//
	// Fix: use the replacement that the finding names.
	CodeRetiredKey Code = "retired-key"

	// CodeStalePatch means that a kustomize patch no longer does what it did. It
	// is an error if the patch names a kind, version or path that the migration
	// changes: kustomize would skip it and exit 0. It is a warning if the patch
	// still applies but to another effect, as when it misses a class's copy.
	//
	// Fix: change the patch as the finding says. After an error, migrate again.
	CodeStalePatch Code = "stale-patch"

	// CodeOptionUnused means that an option of a migration had nothing to act on.
	//
	// Fix: check the class's name, or leave the option out.
	CodeOptionUnused Code = "option-unused"
)
