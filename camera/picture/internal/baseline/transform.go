package baseline

import "math"

// zigzag has the place in a block of each frequency, by row and column.
var zigzag = func() (places [8][8]uint8) {
	var place uint8
	for diagonal := range 15 {
		for i := max(diagonal-7, 0); i <= min(diagonal, 7); i++ {
			if diagonal%2 == 0 {
				places[diagonal-i][i] = place
			} else {
				places[i][diagonal-i] = place
			}
			place++
		}
	}
	return places
}()

// transform is the inverse DCT of a block's lowest side×side frequencies. They are taken
// at each pixel's centre: their mean over it would blur what is scaled again afterwards.
type transform struct {
	side  int
	gains [8][8]float32 // the quantization step, and all constant factors
}

func newTransform(steps []int, side int) transform {
	gain := func(frequency int) float64 {
		if frequency == 0 || 2*frequency == side { // the second's cosine is ±1/√2 at every pixel
			return 1 / math.Sqrt(8)
		}
		return 0.5
	}
	t := transform{side: side}
	for y := range side {
		for x := range side {
			t.gains[y][x] = float32(float64(steps[zigzag[y][x]]) * gain(y) * gain(x))
		}
	}
	return t
}

func (t *transform) apply(dst []byte, stride int, block *coefficients) {
	at := func(y, x int) float32 { return t.gains[y][x] * float32(block[zigzag[y][x]]) }
	switch t.side {
	case 1:
		dst[0] = level(at(0, 0))
	case 2:
		a, b, c, d := at(0, 0), at(0, 1), at(1, 0), at(1, 1)
		dst[0], dst[1] = level(a+b+c+d), level(a-b+c-d)
		dst[stride], dst[stride+1] = level(a+b-c-d), level(a-b-c+d)
	case 4:
		var rows [4][4]float32
		for x := range 4 {
			rows[0][x], rows[1][x], rows[2][x], rows[3][x] = fourPoints(at(0, x), at(1, x), at(2, x), at(3, x))
		}
		for y := range rows {
			a, b, c, d := fourPoints(rows[y][0], rows[y][1], rows[y][2], rows[y][3])
			out := dst[y*stride:][:4]
			out[0], out[1], out[2], out[3] = level(a), level(b), level(c), level(d)
		}
	default:
		var rows [8][8]float32
		for x := range 8 {
			e0, e1, e2, e3 := fourPoints(at(0, x), at(2, x), at(4, x), at(6, x))
			o0, o1, o2, o3 := oddPoints(at(1, x), at(3, x), at(5, x), at(7, x))
			rows[0][x], rows[1][x], rows[2][x], rows[3][x] = e0+o0, e1+o1, e2+o2, e3+o3
			rows[7][x], rows[6][x], rows[5][x], rows[4][x] = e0-o0, e1-o1, e2-o2, e3-o3
		}
		for y := range rows {
			f, out := &rows[y], dst[y*stride:][:8]
			e0, e1, e2, e3 := fourPoints(f[0], f[2], f[4], f[6])
			o0, o1, o2, o3 := oddPoints(f[1], f[3], f[5], f[7])
			out[0], out[1], out[2], out[3] = level(e0+o0), level(e1+o1), level(e2+o2), level(e3+o3)
			out[7], out[6], out[5], out[4] = level(e0-o0), level(e1-o1), level(e2-o2), level(e3-o3)
		}
	}
}

// fourPoints is the transform of four frequencies. Of eight, it is the even ones' share of
// the first four points, which the last four mirror.
func fourPoints(f0, f1, f2, f3 float32) (a, b, c, d float32) {
	const cos, sin = 0.9238795, 0.3826834 // of π/8
	outer, inner := cos*f1+sin*f3, sin*f1-cos*f3
	return f0 + f2 + outer, f0 - f2 + inner, f0 - f2 - inner, f0 + f2 - outer
}

// oddPoints is the odd ones' share, which the last four points mirror with the other sign.
func oddPoints(f1, f3, f5, f7 float32) (a, b, c, d float32) {
	const cos1, sin1, cos3, sin3 = 0.98078528, 0.19509032, 0.83146961, 0.55557023 // of π/16 and 3π/16
	p, q, r, s := cos1*f1+sin1*f7, sin1*f1-cos1*f7, cos3*f3+sin3*f5, cos3*f5-sin3*f3
	return p + r, (p - r + (q - s)) * (1 / math.Sqrt2), (p - r - (q - s)) * (1 / math.Sqrt2), q + s
}

// level rounds a sample, which is coded less 128.
func level(v float32) byte { return byte(min(max(int32(v+128.5), 0), 255)) }
