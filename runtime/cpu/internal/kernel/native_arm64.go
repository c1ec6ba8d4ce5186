package kernel

import "golang.org/x/sys/cpu"

// Go itself needs NEON on arm64, so only the dot product is in question.
func native() []*Set {
	if cpu.ARM64.HasASIMDDP {
		return []*Set{neonSDOT, neon}
	}
	return []*Set{neon}
}

var neon = &Set{
	Name:   "neon",
	Int8:   Int8Kernel{Rows: 2, Cols: 8, Group: 16, Run: smullTileNEON, Winograd: winogradNEON},
	Float:  FloatKernel{Rows: 4, Cols: 16, Run: floatTileNEON},
	vector: vectorNEON(&Portable.vector),
}

var neonSDOT = &Set{
	Name:   "neon-sdot",
	Int8:   Int8Kernel{Rows: 4, Cols: 12, Group: 4, Run: sdotTileNEON, RunRow: sdotRowNEON},
	Float:  neon.Float,
	vector: neon.vector,
}
