package runtime_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetcap/jetcap/decoder"
	"github.com/jetcap/jetcap/internal/tinymodel"
	"github.com/jetcap/jetcap/runtime"
)

func TestAModelReadsTemplatesAsItsCaptionerDoes(t *testing.T) {
	m, err := runtime.ReadModel(tinymodel.Path(t))
	if err != nil || !m.Bundle || m.Parameters == 0 {
		t.Fatalf("got %+v, %v", m, err)
	}
	request := runtime.Request{Like: "A dog on the sofa."}
	template, err := m.Compile(request)
	if err != nil {
		t.Fatal(err)
	}
	caption, err := open(t, 1).Caption(flat(8, 8, 0), request)
	if want := "DET NOUN ADP DET NOUN"; err != nil || template.String() != want || caption.Template != want {
		t.Errorf("the model compiled %q and the captioner %q, %v; want %q", template, caption.Template, err, want)
	}
	if example, err := m.Tag(request.Like); err != nil || !template.Matches(example) {
		t.Errorf("%v, %v does not follow its own template", example, err)
	}
	if _, err := m.Compile(runtime.Request{Template: "NOUM"}); !errors.As(err, new(*decoder.TemplateError)) {
		t.Errorf("a misspelt tag gave %v", err)
	}
}

func TestPullKeepsOtherEncodersOutOfTheCache(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	_, err := runtime.Pull(t.Context(), runtime.Options{Encoder: tinymodel.Path(t), CacheDir: cache})
	if err == nil || !strings.Contains(err.Error(), "an encoder of its own") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(cache); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the cache was made: %v", err)
	}
}
