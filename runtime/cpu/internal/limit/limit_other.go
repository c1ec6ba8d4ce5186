//go:build !amd64 && !arm64

package limit

// Loops is empty, since no kernel here is in assembly.
var Loops map[string][]Loop
