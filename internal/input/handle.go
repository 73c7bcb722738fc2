package input

// Handle holds a set out of sight. A public type defined as a Handle shows
// nothing of it, yet any package of the module can convert back to reach it.
type Handle struct{ set *Set }

// Handle returns a handle on the set.
func (s *Set) Handle() *Handle { return &Handle{s} }

// Set returns the set, which is empty for a nil or zero handle.
func (h *Handle) Set() *Set {
	if h == nil || h.set == nil {
		return FromTrees(nil)
	}
	return h.set
}
