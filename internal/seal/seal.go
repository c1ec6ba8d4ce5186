// Package seal keeps other modules from implementing an interface, so that it
// can gain methods without breaking them.
package seal

// Interface is embedded in an interface to seal it.
type Interface interface{ sealed() }

// Seal is embedded in each type that implements a sealed interface.
type Seal struct{}

func (Seal) sealed() {}
