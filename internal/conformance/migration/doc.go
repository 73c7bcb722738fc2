// Package migration holds the tests that judge Migrate by a real API server
// and by round trips between eras.
package migration
