package loopback

import (
	"path/filepath"
	"testing"

	"github.com/jetcap/jetcap/camera/picture"
	"github.com/jetcap/jetcap/internal/tinymodel"
	"github.com/jetcap/jetcap/runtime"
	"github.com/jetcap/jetcap/runtime/encoder"
	"github.com/jetcap/jetcap/runtime/model"
	"github.com/jetcap/jetcap/runtime/nn"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tinyModel returns the tiny model with its features centred on some photos, as
// training would leave them. Otherwise it says the same of every picture. The seed
// draws its decoder.
func tinyModel(t *testing.T, photos []string, seed uint64) string {
	tiny := tinymodel.Path(t)
	captioner, err := runtime.Open(t.Context(), runtime.Options{Model: tiny})
	must(t, err)
	defer captioner.Close() //nolint:errcheck // The results are in.
	var embeddings [][]float32
	for _, photo := range photos {
		img, err := picture.Load(photo)
		must(t, err)
		scene, err := captioner.Look(img)
		must(t, err)
		embeddings = append(embeddings, scene.Embedding())
	}
	file, err := model.Open(tiny)
	must(t, err)
	bundled, err := file.OpenEncoder(t.Context(), encoder.Options{})
	must(t, err)
	defer bundled.Close() //nolint:errcheck // It was only read.
	file.Features = model.FitFeatures(embeddings)
	path := filepath.Join(t.TempDir(), "centred.jcm")
	must(t, file.Write(path, nn.Quantized(nn.RandomSource(seed)), bundled.CopyTo))
	return path
}
