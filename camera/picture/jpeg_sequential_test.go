package picture

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/jetcap/jetcap/camera/internal/mjpeg"
)

// enlarged returns a photo as a JPEG of some size.
func enlarged(tb testing.TB, size image.Point) []byte {
	large := NewRGB(size.X, size.Y)
	copy(large.Pix, resized(tb, must(Load("../demo/cat.jpg")), size))
	var file bytes.Buffer
	if err := jpeg.Encode(&file, large, &jpeg.Options{Quality: 90}); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

// planesOf returns the planes of a decoded JPEG, as it is stored.
func planesOf(img image.Image) []*image.Gray {
	if view, ok := img.(*oriented); ok {
		img = view.src
	}
	m, ok := img.(*image.YCbCr)
	if !ok {
		return []*image.Gray{img.(*image.Gray)}
	}
	last := m.COffset(m.Rect.Max.X-1, m.Rect.Max.Y-1)
	chroma := image.Rect(0, 0, last%m.CStride+1, last/m.CStride+1)
	return []*image.Gray{{Pix: m.Y, Stride: m.YStride, Rect: m.Rect}, {Pix: m.Cb, Stride: m.CStride, Rect: chroma}, {Pix: m.Cr, Stride: m.CStride, Rect: chroma}}
}

// offBoxMeans returns how far a reduced plane is, on average, from the means of the full one's boxes.
func offBoxMeans(reduced, full *image.Gray, scale int) float64 {
	size := full.Rect.Size().Div(scale)
	want, got := make([]byte, size.X*size.Y), []byte(nil)
	BoxFilter(want, size.X, size.Mul(scale), func(y int) []byte { return full.Pix[y*full.Stride:] })
	for y := range size.Y {
		got = append(got, reduced.Pix[y*reduced.Stride:][:size.X]...)
	}
	mean, _ := difference(got, want)
	return mean
}

func TestAWholeJPEGIsWithinALevelOfTheStandardLibrarys(t *testing.T) {
	files := map[string][]byte{"photo": enlarged(t, image.Pt(643, 485))}
	for _, name := range []string{"420.jpg", "422.jpg", "444.jpg", "grey.jpg", "restarts.jpg"} {
		files[name] = fixture(name)
	}
	for name, file := range files {
		want := must(jpeg.Decode(bytes.NewReader(file)))
		got := decodeSequential(file, want.Bounds().Size(), 8)
		if got == nil || got.Bounds() != want.Bounds() {
			t.Fatalf("%s was not decoded at its size", name)
		}
		for i, plane := range planesOf(got) {
			for y := range plane.Rect.Dy() {
				other, width := planesOf(want)[i], plane.Rect.Dx()
				if _, most := difference(plane.Pix[y*plane.Stride:][:width], other.Pix[y*other.Stride:][:width]); most > 1 {
					t.Fatalf("row %d of plane %d of %s is off by %v levels", y, i, name, most)
				}
			}
		}
	}
}

func TestAReducedJPEGIsNearTheMeansOfItsPixels(t *testing.T) {
	photo := enlarged(t, image.Pt(643, 485))
	files := map[string][]byte{"photo": photo, "no tables": withoutTables(photo), "no end marker": photo[:len(photo)-2], "short": photo[:len(photo)-9]}
	for _, name := range []string{"420.jpg", "422.jpg", "444.jpg", "grey.jpg", "restarts.jpg", "turned.jpg", "stereo.mpo"} {
		files[name] = fixture(name)
	}
	for name, file := range files {
		full := must(Decode(file))
		size := full.Bounds().Size()
		for _, scale := range []int{2, 4, 8} {
			reduced := must(Decoder{ShortSide: min(size.X, size.Y) / scale}.Decode(file))
			if want := size.Add(image.Pt(scale-1, scale-1)).Div(scale); reduced.Bounds().Size() != want {
				t.Fatalf("%s at 1/%d is %v, want %v", name, scale, reduced.Bounds().Size(), want)
			}
			limit := 1.0 // levels. The fixtures have sharp detail, which sets a centre further from a mean.
			if size.X < 600 && scale < 8 {
				limit = 4
			}
			for i, plane := range planesOf(reduced) {
				if off := offBoxMeans(plane, planesOf(full)[i], scale); off > limit {
					t.Errorf("plane %d of %s at 1/%d is off by %.2f levels", i, name, scale, off)
				}
			}
		}
	}
}

func TestOtherPicturesKeepTheirPixelsWhenReduced(t *testing.T) {
	for _, name := range []string{"progressive.jpg", "cmyk.jpg", "rgb.png"} {
		if !bytes.Equal(pixels(t, must(Decoder{ShortSide: 1}.Decode(fixture(name)))), pixels(t, must(Decode(fixture(name))))) {
			t.Errorf("%s has changed", name)
		}
	}
	for size, want := range map[image.Point]int{{640, 480}: 8, {3000, 895}: 8, {896, 896}: 4, {1920, 1080}: 4, {4032, 3024}: 2, {8000, 6000}: 1} {
		if got := blockSide(size, Reduced.ShortSide); got != want {
			t.Errorf("a block of a %v picture becomes %d pixels a side, want %d", size, got, want)
		}
	}
}

// standardError returns what image/jpeg has against a file that decodeSequential takes.
func standardError(file []byte) error {
	header, _ := Inspect(file)
	repaired, _ := mjpeg.Repair(file[:readJPEGLayout(file).end])
	if !header.Compact || decodeSequential(repaired.Data, header.Size, 8) == nil {
		return nil
	}
	_, err := decodeJPEG(repaired.Data, header.Size, header.Size)
	return err
}

func TestADamagedJPEGFailsAlikeAtEverySize(t *testing.T) {
	t.Setenv("PATH", "") // ffmpeg is slow to start, and would get the same file at either size
	random := rand.New(rand.NewPCG(1, 2))
	for _, sound := range [][]byte{fixture("420.jpg"), fixture("grey.jpg"), fixture("restarts.jpg"), enlarged(t, image.Pt(200, 150))} {
		for trial := range 300 {
			file, at := slices.Clone(sound), 3+random.IntN(len(sound)-3)
			switch trial % 4 {
			case 0:
				file = file[:at]
			case 1:
				file = slices.Delete(file, at, min(at+1+random.IntN(200), len(file)))
			case 2:
				file[at] = 0xff
			default:
				file[at] ^= 1 << random.IntN(8)
			}
			_, want := Decode(file)
			_, got := Decoder{ShortSide: 1 << random.IntN(5)}.Decode(file)
			if (got == nil) != (want == nil) || errors.Is(got, ErrTruncated) != errors.Is(want, ErrTruncated) {
				t.Errorf("trial %d, at %d of %d: reduced, the error is %v; at full size, %v", trial, at, len(sound), got, want)
			}
			if err := standardError(file); err != nil {
				t.Errorf("trial %d, at %d of %d: it is decoded, but image/jpeg says %v", trial, at, len(sound), err)
			}
		}
	}
}
