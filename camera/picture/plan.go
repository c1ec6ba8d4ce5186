package picture

import (
	"image"
	"slices"
)

// Plan is a [Resizer.Resize] set out as plain numbers, so that a GPU can do it
// and get the same pixels: convert each row, scale it across, scale the result
// down, and then turn it upright.
type Plan struct {
	Width, Height int // of the source, as it is stored
	Model         Model
	// Buffers is the source's memory, not a copy. Those not needed are empty.
	Buffers  [3][]byte
	Channels [4]Channel // in the order of the model
	// HalfX and HalfY mark the axes with one chroma sample to two pixels.
	HalfX, HalfY bool
	Colours      Colours
	Across, Down Filter
	// To find an upright pixel, mirror its coordinates and then swap them.
	MirrorX, MirrorY, Swap bool
}

// Model tells what a source's channels are.
type Model int

// The models of a [Plan].
const (
	ModelRGB           Model = iota // each with the black and gain of luma
	ModelYCbCr                      // with chroma interpolated as libjpeg does it
	ModelPremultiplied              // red, green and blue times alpha, and alpha
	ModelStraight                   // red, green, blue and alpha
)

// Channel says that sample (x, y) is Buffers[Buffer][Offset + y×Stride + x×Step].
type Channel struct{ Buffer, Offset, Step, Stride int }

// Filter scales one axis. Taps has Stride values for each output: its first
// input, the number of its inputs, and their weights with [WeightBits] bits of
// fraction.
type Filter struct {
	Taps   []int32
	Stride int
}

// Plan describes the scaling of src to width × height. The plan is valid until
// the next call. It is nil if src is not of a common kind, or cannot be scaled
// at all, and only [Resizer.Resize] can then do the job or say what is wrong.
func (r *Resizer) Plan(width, height int, src image.Image) *Plan {
	var o orientation
	if view, ok := src.(*oriented); ok {
		src, o = view.src, view.orientation
	}
	if checkSize(width, height) != nil || checkSource(src) != nil {
		return nil
	}
	if o.swap {
		width, height = height, width
	}
	p, size := &r.plan, src.Bounds().Size()
	*p = Plan{
		Width: size.X, Height: size.Y, Colours: *jpegColours, Across: p.Across, Down: p.Down,
		MirrorX: o.mirrorX, MirrorY: o.mirrorY, Swap: o.swap,
	}
	if !p.locate(src) {
		return nil
	}
	r.across.plan(size.X, width)
	r.down.plan(size.Y, height)
	p.Across.flatten(&r.across)
	p.Down.flatten(&r.down)
	return p
}

func (f *Filter) flatten(from *filter) {
	widest := slices.MaxFunc(from.taps, func(a, b taps) int { return len(a.weights) - len(b.weights) })
	f.Stride = 2 + len(widest.weights)
	f.Taps = sized(f.Taps, len(from.taps)*f.Stride)
	for i, t := range from.taps {
		row := f.Taps[i*f.Stride:]
		row[0], row[1] = int32(t.first), int32(len(t.weights))
		copy(row[2:], t.weights)
	}
}

// locate finds the samples of src, and reports whether it could.
func (p *Plan) locate(src image.Image) bool {
	origin := src.Bounds().Min
	switch m := src.(type) {
	case *image.YCbCr:
		return p.locateYCbCr(m)
	case *Raw:
		p.locateRaw(m)
	case *image.Gray:
		p.interleave(ModelRGB, m.Pix[m.PixOffset(origin.X, origin.Y):], 1, m.Stride, 0, 0, 0)
	case *image.RGBA:
		p.interleave(ModelPremultiplied, m.Pix[m.PixOffset(origin.X, origin.Y):], 4, m.Stride, 0, 1, 2, 3)
	case *image.NRGBA:
		p.interleave(ModelStraight, m.Pix[m.PixOffset(origin.X, origin.Y):], 4, m.Stride, 0, 1, 2, 3)
	default:
		return false
	}
	return true
}

// interleave describes pixels of step bytes, with a channel at each offset.
func (p *Plan) interleave(model Model, pix []byte, step, stride int, offsets ...int) {
	p.Model, p.Buffers[0] = model, pix[:(p.Height-1)*stride+p.Width*step]
	for i, offset := range offsets {
		p.Channels[i] = Channel{Offset: offset, Step: step, Stride: stride}
	}
}

func (p *Plan) locateYCbCr(m *image.YCbCr) bool {
	origin, end := m.Rect.Min, m.Rect.Max
	p.HalfX, p.HalfY = halved(m.SubsampleRatio)
	whole := m.SubsampleRatio == image.YCbCrSubsampleRatio444
	onSample := origin.X >= 0 && origin.Y >= 0 && (origin.X|origin.Y)&1 == 0
	if usual := whole || (p.HalfX || p.HalfY) && onSample; !usual {
		return false
	}
	p.interleave(ModelYCbCr, m.Y[m.YOffset(origin.X, origin.Y):], 1, m.YStride, 0)
	first, last := m.COffset(origin.X, origin.Y), m.COffset(end.X-1, end.Y-1)
	for i, plane := range [][]byte{m.Cb, m.Cr} {
		p.Buffers[1+i], p.Channels[1+i] = plane[first:last+1], Channel{Buffer: 1 + i, Step: 1, Stride: m.CStride}
	}
	return true
}

func (p *Plan) locateRaw(m *Raw) {
	p.Colours = *m.colours()
	switch m.Format {
	case Grey:
		p.interleave(ModelRGB, m.Pix, 1, m.Stride, 0, 0, 0)
	case RGB:
		p.interleave(ModelRGB, m.Pix, 3, m.Stride, 0, 1, 2)
	case BGR:
		p.interleave(ModelRGB, m.Pix, 3, m.Stride, 2, 1, 0)
	default:
		p.Model, p.Buffers[0] = ModelYCbCr, m.Pix[:m.Len()]
		p.HalfX, p.HalfY = true, m.Format == NV12 || m.Format == YU12
		luma, lumaStep := m.luma(0)
		cb, cr, step := m.chroma(0)
		stride := m.Stride
		if m.Format == YU12 {
			stride /= 2
		}
		// Each of those slices runs to the end of Pix.
		p.Channels[0] = Channel{Offset: len(m.Pix) - len(luma), Step: lumaStep, Stride: m.Stride}
		p.Channels[1] = Channel{Offset: len(m.Pix) - len(cb), Step: step, Stride: stride}
		p.Channels[2] = Channel{Offset: len(m.Pix) - len(cr), Step: step, Stride: stride}
	}
}
