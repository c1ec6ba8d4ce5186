package limit

// Loops has a loop for each kernel set in assembly, by name.
var Loops = map[string]Loop{"avx2": {16 * 64, winogradAVX2}, "avx512-vnni": {16 * 64, vnniAVX512}}
