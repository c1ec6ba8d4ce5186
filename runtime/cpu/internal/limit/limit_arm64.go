package limit

// Loops has a loop for each kernel set in assembly, by name.
var Loops = map[string]Loop{"neon": {8 * 16, smullNEON}, "neon-sdot": {16 * 16, sdotNEON}}
