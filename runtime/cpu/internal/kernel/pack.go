package kernel

import (
	"encoding/binary"
	"unsafe"

	"github.com/jetcap/jetcap/quant"
)

// cacheLine is in bytes. A vector load that straddles two lines costs double.
const cacheLine = 64

// Aligned returns n zero values, of which the first starts a cache line.
func Aligned[T byte | float32](n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	s := make([]T, n+cacheLine/size)
	skip := int(-uintptr(unsafe.Pointer(&s[0]))%cacheLine) / size
	return s[skip : skip+n : skip+n]
}

// Pieces returns how many pieces of a size it takes to cover n.
func Pieces(n, size int) int { return (n + size - 1) / size }

// PanelBytes returns the size of a panel whose columns have depth weights.
func (k *Int8Kernel) PanelBytes(depth int) int {
	blocks := Pieces(depth, quant.Block)
	return k.headerBytes(blocks) + blocks*quant.Block*k.Cols
}

// headerBytes returns the size of the records that start a panel, in whole cache lines.
func (k *Int8Kernel) headerBytes(blocks int) int {
	if k.Winograd == nil {
		return 0
	}
	return Pieces(k.Winograd.recordBytes*blocks, cacheLine) * cacheLine
}

// Pack lays out the p-th panel of w in memory that holds PanelBytes zeros. Each
// row of w becomes a column, and zero weights fill the last panel and block.
func (k *Int8Kernel) Pack(panel []byte, w quant.Matrix, p int) {
	blocks := Pieces(w.Cols, quant.Block)
	dst := panel[k.headerBytes(blocks):k.PanelBytes(w.Cols)]
	values := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(w.Values))), len(w.Values))
	rows, step := values[p*k.Cols*w.Cols:min((p+1)*k.Cols, w.Rows)*w.Cols], k.Group*k.Cols
	at := 0
	for ; k.Group == 4 && w.Cols%8 == 0 && len(rows) >= 2*w.Cols; rows, at = rows[2*w.Cols:], at+8 {
		interleave(dst[at:], rows[:w.Cols], rows[w.Cols:2*w.Cols], step)
	}
	for ; len(rows) > 0; rows, at = rows[w.Cols:], at+k.Group {
		scatter(dst[at:], rows[:w.Cols], k.Group, step)
	}
	if k.Unsigned {
		words := records[uint64](dst)
		for i := range words {
			words[i] ^= 0x8080808080808080
		}
	}
	if k.Winograd != nil {
		k.Winograd.prepare(dst, panel[:blocks*k.Winograd.recordBytes])
	}
}

// Scales returns those of w's rows once it is packed, with zeros up to whole panels.
func (k *Int8Kernel) Scales(w quant.Matrix) []float32 {
	if k.Winograd != nil {
		w.Scales = quant.NarrowScales(w.Scales)
	}
	scales := make([]float32, Pieces(w.Rows, k.Cols)*k.Cols)
	copy(scales, w.Scales)
	return scales
}

// scatter copies src to dst in groups that start step bytes apart.
func scatter(dst, src []byte, group, step int) {
	for at := 0; len(src) > 0; at += step {
		src = src[copy(dst[at:at+group], src):]
	}
}

// interleave scatters two neighbouring rows in groups of 4, a word at a time.
// Loading a model is mostly this.
func interleave(dst, a, b []byte, step int) {
	const low = 1<<32 - 1
	b = b[:len(a)]
	for i, at := 0, 0; i+8 <= len(a); i, at = i+8, at+2*step {
		x, y := binary.LittleEndian.Uint64(a[i:]), binary.LittleEndian.Uint64(b[i:])
		binary.LittleEndian.PutUint64(dst[at:at+8], x&low|y<<32)
		binary.LittleEndian.PutUint64(dst[at+step:at+step+8], x>>32|y&^low)
	}
}
