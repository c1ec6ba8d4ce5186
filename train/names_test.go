package train

import (
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jetcap/jetcap/camera/picture"
	"github.com/jetcap/jetcap/decoder/taxonomy"
	"github.com/jetcap/jetcap/internal/testenv"
	"github.com/jetcap/jetcap/internal/tinymodel"
	"github.com/jetcap/jetcap/runtime"
)

func writeList(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "names.txt")
	check(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestAnAddedNameIsSaidOfItsOwnPicturesOnly(t *testing.T) {
	photos := filepath.Dir(builtinOptions(t).Data)
	opts := NameOptions{List: writeList(t, "Astronaut suit\ncat\nhurdy gurdy\n"), Out: filepath.Join(t.TempDir(), "mine.jcm")}
	if added, err := AddNames(t.Context(), opts); err != nil || len(added) != 2 {
		t.Fatalf("added %q: %v", added, err)
	}
	captioner, err := runtime.Open(t.Context(), runtime.Options{Model: opts.Out})
	check(t, err)
	defer func() { check(t, captioner.Close()) }()
	for _, name := range []string{"cat.jpg", "coffee.jpg", "portrait.jpg"} {
		img, err := picture.Load(filepath.Join(photos, name))
		check(t, err)
		// The built-in "spacesuit" is nearly as likely, and a pixel's shift can tip the choice.
		const shifts = 5
		said := 0
		for shift := range shifts {
			part := img.(*image.YCbCr).SubImage(img.Bounds().Inset(2 * shift))
			found, err := captioner.Caption(part, runtime.Request{Template: "detailed"})
			check(t, err)
			if strings.Contains(found.Text, "astronaut suit") {
				said++
			}
			if strings.Contains(found.Text, "gurdy") {
				t.Errorf("%s: %s", name, found.Text)
			}
		}
		t.Logf("%s: said %d times in %d", name, said, shifts)
		if name == "portrait.jpg" && said <= shifts/2 || name != "portrait.jpg" && said > 0 {
			t.Errorf("the name is said of %s too seldom or too often", name)
		}
	}
}

func TestFineTuningKeepsTheNamesAndCountsItsPhotos(t *testing.T) {
	opts := builtinOptions(t)
	opts.Names, opts.Config.Epochs = writeList(t, "hurdy gurdy"), 1
	check(t, Run(t.Context(), opts))
	before, after := open(t, "").Names, open(t, opts.path(bestFile)).Names
	var photos float32
	for i, c := range before.Counts {
		photos += after.Counts[i].Own - c.Own
	}
	if added := after.Things[len(before.Things):]; len(added) != 1 || added[0].StandIn == "" || photos < 2 || photos > 5.5 {
		t.Errorf("it gained %#v, and counted %g photos of 4 and a copy", added, photos)
	}
}

func TestAddNamesRefusesWhatItCannotDo(t *testing.T) {
	list, out := writeList(t, "quokka"), filepath.Join(t.TempDir(), "out.jcm")
	for want, opts := range map[string]NameOptions{
		"has no names":   {List: writeList(t, "# none\n"), Out: out},
		"names a person": {List: writeList(t, "quokka\nbusinessman\n"), Out: out},
		"line 2":         {List: writeList(t, "quokka\n12\n"), Out: out},
		"names.txt":      {List: list, Out: list, Force: true},
		"has none":       {List: list, Out: out, Runtime: runtime.Options{Model: tinymodel.Path(t)}},
	} {
		_, err := AddNames(context.Background(), opts)
		testenv.WantError(t, err, want)
	}
	if _, err := os.Stat(out); err == nil || read(t, list) != "quokka" {
		t.Error("a refused run wrote something")
	}
}

func TestTheBuiltinModelHasTheNamesOfItsList(t *testing.T) {
	things := open(t, "").Names.Things
	again, err := things.Add(read(t, "../weights/builtin/names.txt"))
	check(t, err)
	if len(again) != len(things) || slices.ContainsFunc(things, func(thing taxonomy.Thing) bool { return thing.StandIn == "" }) {
		t.Errorf("the model has %d things and its list %d, or one has no stand-in", len(things), len(again))
	}
}
