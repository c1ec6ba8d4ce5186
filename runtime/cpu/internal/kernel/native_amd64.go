package kernel

import "golang.org/x/sys/cpu"

func native() []*Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VNNI {
		return []*Set{avx512VNNI, avx2}
	}
	return []*Set{avx2}
}

var avx512VNNI = &Set{
	Name:   "avx512-vnni",
	Int8:   Int8Kernel{Rows: 7, Cols: 32, Group: 4, Unsigned: true, Run: int8TileAVX512},
	Float:  FloatKernel{Rows: 7, Cols: 32, Run: floatTileAVX512},
	Int16:  &Int16Kernel{FloatKernel{Rows: 7, Cols: 32, Run: int16TileAVX512}, magnitudeAVX512, pairAVX512},
	vector: vectorAVX512(&avx2.vector),
}

var avx2 = &Set{
	Name:   "avx2",
	Int8:   Int8Kernel{Rows: 4, Cols: 16, Group: 4, Run: int8TileAVX2, RunRow: int8RowAVX2, Winograd: winogradAVX2},
	Float:  FloatKernel{Rows: 6, Cols: 16, Run: floatTileAVX2},
	Int16:  &Int16Kernel{FloatKernel{Rows: 4, Cols: 16, Run: int16TileAVX2}, magnitudeAVX2, pairAVX2},
	vector: vectorAVX2(&Portable.vector),
}
