// Package device is the seam between the networks and the hardware: a few
// coarse, fused ops on memory that stays on the device.
//
// Ops are queued in order and return nothing, so a device never has to wait
// between them. Its first failure sticks: later ops do nothing, and every call
// that returns an error reports it. Shapes are the caller's to get right.
//
// Package plain specifies each op, and package opcases holds any other
// device to it.
package device

import (
	"image"

	"github.com/jetcap/jetcap/quant"
)

// Device runs the networks forward. One goroutine uses it at a time.
type Device interface {
	// Name tells the device and its kernels, as in "cpu/avx2".
	Name() string
	// ActivationRange is the largest magnitude that Linear gives to quantized
	// activations. If it is under quant.FullRange, the device narrows its weights
	// too, as [quant.Matrix.Narrow] does.
	ActivationRange() int

	// NewMatrix allocates a matrix of zeros, which lives until Close.
	NewMatrix(rows, cols int) Matrix
	// NewIndices allocates a vector of zeros, which lives until Close.
	NewIndices(n int) Indices
	// NewWeights packs a copy of w in the order that the kernels read it.
	NewWeights(w quant.Matrix) Weights
	// Upload fills dst from row-major values.
	Upload(dst Matrix, src []float32)
	// UploadIndices fills the start of dst.
	UploadIndices(dst Indices, src []int32)
	// Download waits for all queued ops and copies src out, row-major.
	Download(dst []float32, src Matrix) error
	// Wait waits for all queued ops.
	Wait() error
	// Close releases the device and all its memory.
	Close() error

	// Patches scales a picture to side×side, as a picture.Resizer does, and cuts
	// it into square patches, one to a row of dst in reading order. A row is
	// laid out as (channel, y, x), with values in [-1, 1]. The picture has been
	// read when it returns, and the error for a bad one does not stick.
	Patches(dst Matrix, img image.Image, side, patch int) error
	// Gather sets row i of dst to scale × row rows[i] of table.
	Gather(dst, table Matrix, rows Indices, scale float32)
	// Normalize sets each row of dst to the layer norm of that row of x, which
	// it must not overlap.
	Normalize(dst, x Matrix, norm Norm)
	// Softmax replaces each row of x by its softmax.
	Softmax(x Matrix)
	// MatMul multiplies two float matrices.
	MatMul(op MatMul)
	// Linear applies a dense layer.
	Linear(op Linear)
	// Attend applies multi-head attention of every query to every key.
	Attend(op Attention)
	// Merge joins the tokens that are most alike.
	Merge(op Merge)
	// AttendRelative applies causal attention with relative positions.
	AttendRelative(op RelativeAttention)
	// Propose waits for all queued ops and finds each beam's best next words.
	Propose(op Proposal) error
}

// NormEpsilon is added to the variance in every layer norm.
const NormEpsilon = 1e-6

// Norm holds the two 1×width parameters of a layer norm.
type Norm struct {
	Gain, Bias Matrix
}

// MatMul is Dst = Scale × A × B, with either factor transposed first.
type MatMul struct {
	Dst, A, B              Matrix
	TransposeA, TransposeB bool
	Scale                  float32
	Accumulate             bool // add to Dst rather than replace it
}

// Depth returns the length of the inner products.
func (op MatMul) Depth() int {
	if op.TransposeA {
		return op.A.Rows
	}
	return op.A.Cols
}

// Linear is Dst = norm(X) × Weightsᵀ + Bias, then GELU or a residual but never
// both. With int8 weights, each row of norm(X) is first rotated and then
// quantized in blocks, as package quant lays down.
type Linear struct {
	Dst      Matrix // n×out
	X        Matrix // n×in
	Norm     Norm   // optional
	Weights  Weights
	Bias     Matrix // 1×out, optional
	GELU     bool   // in its tanh form
	Residual Matrix // n×out, optional; may be Dst
	// Precise has a device whose activations are narrow quantize their rounding errors too, and
	// add a second product. That is for a whole picture's embedding, whose errors no other token
	// averages out. If X or Dst is in [Int8Blocks], the layer on its other side must be precise too.
	Precise bool
}

// Attention is Dst = softmax(Q Kᵀ / √d) V for each head of d columns.
type Attention struct {
	Dst, Q Matrix // queries×width
	K, V   Matrix // keys×width
	Heads  int
	// Sizes (1×keys, optional) makes each key count as that many equal ones, by
	// adding the logarithm to its scores. A size of 0 hides a key, but not all may.
	Sizes Matrix
}

// RelativeAttention is the attention of Transformer-XL (Dai et al. 2019). For
// each head of d columns, token i gives to the token j that is n places back
//
//	((q[i] + ContentBias)·k[j] + (q[i] + PositionBias)·Positions[n]) / √d
//
// Tokens form a forest: each attends to itself and its ancestors. A training
// batch is a set of chains, and a beam search is one growing tree, whose keys
// and values therefore never move when the beams are reordered.
type RelativeAttention struct {
	Dst     Matrix  // n×width, for tokens [First, First+n)
	First   int     // tokens before it are the cache
	Q, K, V Matrix  // tokens×width
	Parents Indices // for each token the one before it, or -1
	// Positions has a row for each distance; nothing further back is seen.
	Positions                 Matrix
	ContentBias, PositionBias Matrix // 1×width: Dai's u and v
	Heads                     int
}

// Head returns the same op narrowed to one of its heads.
func (op RelativeAttention) Head(h int) RelativeAttention {
	n := op.Heads
	return RelativeAttention{
		Dst: op.Dst.Part(h, n), First: op.First,
		Q: op.Q.Part(h, n), K: op.K.Part(h, n), V: op.V.Part(h, n),
		Parents: op.Parents, Positions: op.Positions.Part(h, n),
		ContentBias: op.ContentBias.Part(h, n), PositionBias: op.PositionBias.Part(h, n),
		Heads: 1,
	}
}
