package limit

// Loops has those of each kernel set in assembly: the plain product by its instruction, and
// Winograd's if the set uses that.
var Loops = map[string][]Loop{
	"neon":      {{"smull", 8 * 16, smullNEON}, {"winograd", 32 * 32, winogradNEON}},
	"neon-sdot": {{"sdot", 16 * 16, sdotNEON}},
}
