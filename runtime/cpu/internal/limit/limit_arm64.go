package limit

// Loops has a loop for each kernel set in assembly, by name.
var Loops = map[string]Loop{"neon": {32 * 32, smullNEON}, "neon-sdot": {16 * 16, sdotNEON}}
