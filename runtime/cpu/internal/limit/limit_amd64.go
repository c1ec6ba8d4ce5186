package limit

// Loops has those of each kernel set in assembly: the plain product by its instruction, and
// Winograd's if the set uses that.
var Loops = map[string][]Loop{
	"avx2":        {{"vpmaddubsw", 16 * 32, maddAVX2}, {"winograd", 16 * 64, winogradAVX2}},
	"avx512-vnni": {{"vpdpbusd", 16 * 64, vnniAVX512}},
}
