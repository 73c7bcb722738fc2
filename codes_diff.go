package karpkit

// Findings about comparing two configs. These are stricter than the CRD.
const (
	// CodeClassInUse means that a change deletes a class that a pool still
	// points at. Its nodes keep running, but it can launch no more, not even to
	// replace them.
	//
	// Fix: keep the class, or point the pool at another one first.
	CodeClassInUse Code = "class-in-use"

	// CodePatchChanged means that a kustomize patch for a pool or class differs.
	// A patch cannot be judged alone, so it counts as a change that may replace
	// nodes.
	//
	// Fix: compare the output of kustomize build for both sides.
	CodePatchChanged Code = "patch-changed"

	// CodeUnpaired means that both sides have objects of one kind and name, but
	// their folders do not show which is which, so they count as deleted and added.
	//
	// Fix: compare one cluster's folder at a time.
	CodeUnpaired Code = "unpaired"

	// CodeUpgradeMayReplaceNodes means that moving from the old side's release to
	// the target may replace nodes even if no manifest changes.
	//
	// Fix: set budgets or do-not-disrupt annotations that you can live with
	// before the upgrade.
	CodeUpgradeMayReplaceNodes Code = "upgrade-may-replace-nodes"
)
