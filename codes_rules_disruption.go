package karpkit

// Disruption settings that Karpenter accepts but that do not do what they seem
// to. These are stricter than the CRD.
const (
	// CodeBudgetUnlimited means that at some time, or for some reason, no budget
	// applies, so every node may be disrupted at once. Written budgets replace
	// the default of 10%, and a budget only restricts while it is active.
	//
	// Fix: add a budget with no schedule and no reasons. To disrupt only within a
	// window, add budgets of zero nodes for the rest of the time.
	CodeBudgetUnlimited Code = "budget-unlimited"

	// CodeBudgetBlocksAll means that budgets of zero nodes cover every reason at
	// all times, so nodes are never consolidated or replaced for drift.
	//
	// Fix: give the zero budget a schedule or reasons, unless that is the intent.
	CodeBudgetBlocksAll Code = "budget-blocks-all"

	// CodeBudgetIneffective means that a budget never acts as written: a smaller
	// one always wins, or its window is empty or on a date that never comes.
	//
	// Fix: correct the window, or schedule the smaller budget around it.
	CodeBudgetIneffective Code = "budget-ineffective"

	// CodeExpiryIgnoresBudgets means that a pool has a budget of zero nodes, but
	// from Karpenter 1.0 its nodes are drained on expiry all the same.
	//
	// Fix: turn expiry off if nothing may be disrupted while the budget is active.
	CodeExpiryIgnoresBudgets Code = "expiry-ignores-budgets"

	// CodeExpiryTooShort means that nodes expire about as soon as they have joined.
	//
	// Fix: check the unit, and write Never, not zero, to turn expiry off.
	CodeExpiryTooShort Code = "expiry-too-short"
)
