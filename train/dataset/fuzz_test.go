package dataset

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/jetcap/jetcap/internal/testenv"
)

// FuzzLoad starts from every format, in UTF-8 and UTF-16.
func FuzzLoad(f *testing.F) {
	var samples [][]byte
	for _, name := range slices.Sorted(maps.Keys(sameData)) {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sameData[name])
		samples = append(samples, []byte(sameData[name]), []byte(wide))
	}
	for _, data := range testenv.Mutations(500, samples...) {
		f.Add(data)
	}
	path := testenv.ScratchFile(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		set, err := Load(path, Options{CaptionsOnly: true})
		if err != nil {
			if !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "\n") {
				t.Fatalf("got %q, want one line with the file's name", err)
			}
			return
		}
		unclean := func(caption string) bool { return caption == "" || strings.ContainsAny(caption, "\n\t\x00") }
		for _, p := range set.Photos {
			if p.ID == "" || p.Path == "" || len(p.Captions) == 0 || slices.ContainsFunc(p.Captions, unclean) {
				t.Fatalf("accepted %q", p)
			}
		}
	})
}
