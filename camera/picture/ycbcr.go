package picture

import "math"

// Colours converts Y'CbCr to RGB. All but Black are in 16-bit fixed point.
type Colours struct {
	Black, Gain                     int32 // of luma
	RedCr, GreenCb, GreenCr, BlueCb int32
}

var (
	jpegColours     = newColours(0.299, 0.114, false)
	video601Colours = newColours(0.299, 0.114, true)
	full709Colours  = newColours(0.2126, 0.0722, false)
	video709Colours = newColours(0.2126, 0.0722, true)
)

// newColours takes the shares of red and blue in luma. In the limited range,
// luma spans 16 to 235 and chroma 16 to 240.
func newColours(red, blue float64, limited bool) *Colours {
	black, lumaGain, chromaGain := int32(0), 1.0, 1.0
	if limited {
		black, lumaGain, chromaGain = 16, 255.0/219, 255.0/224
	}
	fixed := func(v float64) int32 { return int32(math.Round(v * (1 << 16))) }
	redCr, blueCb, green := 2*(1-red)*chromaGain, 2*(1-blue)*chromaGain, 1-red-blue
	return &Colours{
		Black: black, Gain: fixed(lumaGain),
		RedCr: fixed(redCr), GreenCb: fixed(blueCb * blue / green),
		GreenCr: fixed(redCr * red / green), BlueCb: fixed(blueCb),
	}
}

func (c *Colours) rgb(y, cb, cr byte) (r, g, b byte) {
	l, u, v := (int32(y)-c.Black)*c.Gain+1<<15, int32(cb)-128, int32(cr)-128
	return clamp8((l + c.RedCr*v) >> 16), clamp8((l - c.GreenCb*u - c.GreenCr*v) >> 16), clamp8((l + c.BlueCb*u) >> 16)
}

// convert is rgb over a row, written out because rgb is too large to inline.
func (c *Colours) convert(dst []pixel, luma, cb, cr []byte) {
	luma, cb, cr = luma[:len(dst)], cb[:len(dst)], cr[:len(dst)]
	for x := range dst {
		l, u, v := (int32(luma[x])-c.Black)*c.Gain+1<<15, int32(cb[x])-128, int32(cr[x])-128
		r, g, b := (l+c.RedCr*v)>>16, (l-c.GreenCb*u-c.GreenCr*v)>>16, (l+c.BlueCb*u)>>16
		if uint32(r|g|b) > 255 {
			r, g, b = int32(clamp8(r)), int32(clamp8(g)), int32(clamp8(b))
		}
		dst[x] = pixel{int64(r)<<32 | int64(b), int64(g)}
	}
}

// chromaRow describes the subsampled chroma of one row of pixels.
type chromaRow struct {
	samples, step int  // how many, and the bytes from one to the next
	halfX, halfY  bool // the axes with one sample to two pixels
	lower         bool // whether this is the second of two rows that share samples
}

// farRow returns the row in [top, bottom) whose chroma is second nearest to y.
func farRow(y, top, bottom int) int { return min(max(y-1+2*(y&1), top), bottom-1) }

// upsample interpolates chroma to one sample a pixel, reusing dst. On each
// halved axis it weighs the nearer sample 3 to 1, and it alternates its
// rounding, exactly as libjpeg's "fancy" upsampling does.
func (r *rowReader) upsample(dst, near, far []byte, c chromaRow) []byte {
	r.sums = sized(r.sums, c.samples)
	sums := r.sums
	for i := range sums {
		sums[i] = 3*int32(near[i*c.step]) + int32(far[i*c.step])
	}
	dst = sized(dst, 2*len(sums))
	if !c.halfX {
		bias := int32(1)
		if c.lower {
			bias = 2
		}
		for i, s := range sums {
			dst[i] = byte((s + bias) >> 2)
		}
		return dst
	}
	leftBias, rightBias := int32(4), int32(8)
	if c.halfY {
		leftBias, rightBias = 8, 7
	}
	left := sums[0]
	for i, s := range sums {
		right := sums[min(i+1, len(sums)-1)]
		dst[2*i], dst[2*i+1] = byte((3*s+left+leftBias)>>4), byte((3*s+right+rightBias)>>4)
		left = s
	}
	return dst
}
