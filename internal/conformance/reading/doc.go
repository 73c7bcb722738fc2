// Package reading holds tests that compare how manifests are read and written
// with the decoder that kubectl uses.
package reading
