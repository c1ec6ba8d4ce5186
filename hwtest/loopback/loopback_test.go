package loopback

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jetcap/jetcap/camera"
	"github.com/jetcap/jetcap/camera/picture"
	"github.com/jetcap/jetcap/hwtest/internal/vm"
	"github.com/jetcap/jetcap/internal/testenv"
	"github.com/jetcap/jetcap/runtime/cpu"
)

// hold is how long the camera shows each photo, on the guest's clock. It leaves
// time for the real encoder, and costs little since the guest skips idle time.
const hold = 10 * time.Second

// result is a caption in JSON, with what else must match.
type result struct {
	Caption    string
	Confidence float64
	Device     string
}

func TestLiveCaptionsACameraAsCaptionDoesItsPhotos(t *testing.T) {
	testenv.Full(t, "qemu and Debian's kernel")
	if runtime.GOARCH != "amd64" {
		t.Skip("needs Debian on amd64, for its kernel packages")
	}
	testenv.Program(t, "qemu-system-x86_64")
	m := machine(t)
	want := chooseModel(t, &m)

	// With no source named, and for one round of the photos from wherever it starts.
	m.Command = []string{
		"/jetcap", "live", "--json", "--every-frame", "--model", "/model.jcm", "--template", template,
		"--fps", strconv.FormatFloat(1.5/hold.Seconds(), 'f', -1, 64), "--duration", (time.Duration(len(want)) * hold).String(),
	}
	console, err := m.Run(t.Context())
	must(t, err)
	got := results(t, console)
	if len(got) < len(want) {
		t.Fatalf("live gave %d captions of %d photos", len(got), len(want))
	}
	first := max(slices.Index(want, got[0]), 0)
	for i, r := range got {
		if photo := (first + i) % len(want); r != want[photo] {
			t.Errorf("caption %d is %+v, but that of %s is %+v", i+1, r, m.Photos[photo], want[photo])
		}
	}
	if !strings.Contains(console, ", 0 broken") || strings.Contains(console, "camera-lost") {
		t.Error("the camera was lost, or gave broken frames")
	}
}

// template keeps random weights from stuttering, since a noun may not come twice.
const template = "NOUN{9}"

// chooseModel gives the machine a model that tells all its photos apart, and returns their
// captions on the host.
func chooseModel(t *testing.T, m *vm.Machine) []result {
	photos, err := picture.List(m.Files["/photos"])
	must(t, err)
	for seed := range uint64(30) {
		model := os.Getenv("JETCAP_TEST_MODEL")
		if model == "" {
			model = tinyModel(t, photos, seed)
		}
		host := exec.CommandContext(t.Context(), m.Files["/jetcap"], "caption", "--json", "--device", "cpu", "--template", template, "--model", model, m.Files["/photos"])
		host.Env, host.Stderr = append(os.Environ(), m.Env...), t.Output()
		out, err := host.Output()
		must(t, err)
		captions, different := results(t, string(out)), map[string]bool{}
		for _, r := range captions {
			different[r.Caption] = true
		}
		if len(different) == len(photos) {
			t.Logf("on the host, with seed %d:\n%s", seed, out)
			info, err := os.Stat(model)
			must(t, err)
			m.Files["/model.jcm"], m.MemoryMiB = model, 512+6*int(info.Size()>>20)
			return captions
		}
	}
	t.Fatal("no model tells the photos apart")
	return nil
}

// machine has jetcap, and a camera that shows the demo's photos.
func machine(t *testing.T) vm.Machine {
	binary, photos := filepath.Join(t.TempDir(), "jetcap"), t.TempDir()
	must(t, vm.Build(t.Context(), "github.com/jetcap/jetcap/cmd/jetcap", binary))
	must(t, os.CopyFS(photos, camera.DemoPhotos()))
	paths, err := picture.List(photos)
	must(t, err)
	// Kernel sets round activations differently, so both sides run the same one.
	// qemu has AVX2 but no AVX-512.
	kernels := "go"
	if slices.Contains(cpu.Kernels(), "avx2") {
		kernels = "avx2"
	}
	m := vm.Machine{
		Files:   map[string]string{"/jetcap": binary, "/photos": photos},
		Env:     []string{"JETCAP_KERNELS=" + kernels, "HF_HUB_OFFLINE=1"},
		Hold:    hold,
		Console: t.Output(),
	}
	for _, path := range paths {
		m.Photos = append(m.Photos, "/photos/"+filepath.Base(path))
	}
	return m
}

// results reads the captions among lines of output, less those that repeat the last.
func results(t *testing.T, output string) (all []result) {
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "{") {
			continue
		}
		var r result
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		if r.Caption != "" {
			all = append(all, r)
		}
	}
	return slices.CompactFunc(all, func(a, b result) bool { return a.Caption == b.Caption })
}
