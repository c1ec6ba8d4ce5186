//go:build !amd64 && !arm64

package limit

// Loops has a loop for each kernel set in assembly, by name.
var Loops map[string]Loop
