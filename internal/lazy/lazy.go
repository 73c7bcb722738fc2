// Package lazy holds values that are computed on first use. Unlike
// sync.OnceValue and regexp.MustCompile, declaring one costs nothing at start-up.
package lazy

import (
	"regexp"
	"sync"
)

// Value is computed by New on first use. New must be a plain function, not a
// call's result, for the declaration to be static.
type Value[T any] struct {
	New func() T

	once  sync.Once
	value T
}

// Get returns the value, which callers must not change.
func (v *Value[T]) Get() T {
	v.once.Do(func() { v.value = v.New() })
	return v.value
}

// Regexp is a constant pattern that is compiled on first use.
type Regexp struct {
	Pattern string

	once     sync.Once
	compiled *regexp.Regexp
}

// Get returns the compiled pattern.
func (r *Regexp) Get() *regexp.Regexp {
	r.once.Do(func() { r.compiled = regexp.MustCompile(r.Pattern) })
	return r.compiled
}
