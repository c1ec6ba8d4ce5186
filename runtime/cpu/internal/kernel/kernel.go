// Package kernel holds the innermost loops of the CPU device, once in Go and
// once in assembly for each instruction set, which the program in ../gen writes.
// Nothing here knows of threads, edges or whole matrices.
package kernel

import "github.com/jetcap/jetcap/quant"

// Set is the kernels of one instruction set.
type Set struct {
	Name  string
	Int8  Int8Kernel
	Float FloatKernel
	Int16 *Int16Kernel // may be nil
	vector
}

// Supported returns the sets that this processor can run, fastest first. The
// last is always [Portable].
func Supported() []*Set { return append(native(), Portable) }

// Block is a run of quantized activations.
type Block struct {
	Values [quant.Block]int8
	Scale  float32
	// Offset is −128 × the sum of Values. An accumulator that starts from it
	// cancels the 128 that an unsigned kernel finds added to each weight.
	// [Int8Kernel.Survey] may replace it.
	Offset int32
}

// Int8Kernel multiplies Rows rows of activations by a panel of Cols columns of
// weights.
type Int8Kernel struct {
	Rows, Cols int
	// Group is how many consecutive weights of one column lie together. After any records of
	// [Winograd]'s, a panel is laid out as [depth/Group][Cols][Group].
	Group int
	// Unsigned kernels want each weight plus 128.
	Unsigned bool
	Run      func(*Int8Tile)
	// RunRow, if not nil, works out the one row of one tile whose first block is at A, to the
	// same bits as Run. It spares a search of five beams a second tile.
	RunRow func(*Int8Tile)
	// Winograd is nil unless the kernel works that way.
	Winograd *Winograd
}

// Int8Tile is the operands of one call of an [Int8Kernel], which works out some tiles, one
// below another:
//
//	Dst[r, c] (+)= Bias[c] + Scales[c] × Σ_blocks A.Scale × (A.Values · W[c])
type Int8Tile struct {
	A          *Block   // [Tiles][Blocks][Rows]
	Strands    *Strands // of each block of A, from [Int8Kernel.Survey]
	Tiles      int      // at least 1
	Blocks     int      // at least 1
	W          *byte    // the panel
	Scales     *float32
	Bias       *float32
	Dst        *float32
	Stride     int // of Dst, in values
	Accumulate bool
	// Prefetch points at weights that are needed soon. In each block, a kernel may ask the
	// cache for a few lines there, past their end too, and go PrefetchStep bytes on.
	Prefetch     *byte
	PrefetchStep int
}

// FloatKernel multiplies Rows rows of A by a panel of Cols columns of B.
type FloatKernel struct {
	Rows, Cols int
	Run        func(*FloatTile)
}

// FloatTile is the operands of one call of a [FloatKernel], which works out some tiles, one
// below another:
//
//	Dst[r, c] (+)= Scale × Σ_k A[r×RowStep + k×DepthStep] × B[k×Cols + c]
type FloatTile struct {
	A                  *float32
	RowStep, DepthStep int // in values
	B                  *float32
	Tiles, Depth       int // at least 1
	Dst                *float32
	Stride             int // of Dst, in values
	Scale              float32
	Accumulate         bool
}
