package device

// Memory is a device's handle on one allocation. Only the device that made it
// can look inside.
type Memory any

// Matrix is a row-major view of float32 values on a device. The zero Matrix
// means "absent" wherever an op calls a field optional.
type Matrix struct {
	Memory     Memory
	Offset     int // of the first value, in values
	Rows, Cols int
	Stride     int // from one row to the next, in values
	Format     Format
}

// Format lets a device keep a matrix in less than float32, inside the same memory, on
// its way from one op to the next. A device may ignore it. Only a [Linear] with int8
// weights and no residual may write such a matrix, and only the op named below may read it.
type Format int32

const (
	// Float32 is the usual format, which every op takes.
	Float32 Format = iota
	// Int8Blocks is read whole, as the X of a Linear with int8 weights and no norm. That
	// would quantize it in the same way, so no result changes.
	Int8Blocks
	// HalfHeads is rounded to 16 bits, and read as the Q, K and V of an [Attention] whose
	// heads are [HalfHeadWidth] wide. Its weights may be rounded too.
	HalfHeads
)

// HalfHeadWidth is the width of a head in the format [HalfHeads].
const HalfHeadWidth = 64

// As returns m in a format.
func (m Matrix) As(format Format) Matrix {
	m.Format = format
	return m
}

// Present reports whether m refers to memory.
func (m Matrix) Present() bool { return m.Memory != nil }

// Slice returns rows [from, to). An absent matrix stays absent.
func (m Matrix) Slice(from, to int) Matrix {
	m.Offset += from * m.Stride
	m.Rows = to - from
	return m
}

// Columns returns columns [from, to). An absent matrix stays absent.
func (m Matrix) Columns(from, to int) Matrix {
	m.Offset += from
	m.Cols = to - from
	return m
}

// Part returns the i-th of n equal runs of columns: a head, or Q, K or V.
func (m Matrix) Part(i, n int) Matrix {
	width := m.Cols / n
	return m.Columns(i*width, (i+1)*width)
}

// Reshape views the first rows×cols values of m, which has no gaps between its
// rows, in another shape.
func (m Matrix) Reshape(rows, cols int) Matrix {
	m.Rows, m.Cols, m.Stride = rows, cols, cols
	return m
}

// Indices is a vector of int32 on a device.
type Indices struct {
	Memory Memory
	Len    int
}

// Weights is the out×in matrix of a dense layer, in one of two forms.
type Weights struct {
	// Float holds float32 weights, which training can change.
	Float Matrix
	// Int8 holds quantized weights, packed by [Device.NewWeights].
	Int8 Memory
}
