package speech

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/jetcap/jetcap/internal/process"
)

// patience is how long a program or a server may take, beyond the length of the
// sound, before it counts as hung. Tests shorten it.
var patience = 10 * time.Second

var errHung = errors.New("it hangs")

// within gives a context that ends with errHung after a time.
func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w: no answer in %v", errHung, limit.Round(time.Second)))
}

// filter runs a program on an input, and returns what it prints.
func filter(ctx context.Context, input []byte, program string, args ...string) ([]byte, error) {
	stdout, stderr := process.Head{Limit: maxClip}, process.Head{Limit: process.MaxLog}
	cmd := process.Command(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &stdout, &stderr
	if err := process.Run(cmd); err != nil {
		return nil, cmp.Or(context.Cause(ctx), failure(program, err, string(stderr.Data)))
	}
	return stdout.Data, nil
}

// remedies say how to get each program.
var remedies = map[string]string{
	piperName:      "run pipx install piper-tts, or give the program's path as the engine",
	dispatcherName: "install the package speech-dispatcher",
	espeakName:     "install the package espeak-ng",
	aplayName:      "install the package alsa-utils",
}

// failure says why a program failed, by the first line of its log if it has one.
func failure(program string, exit error, log string) error {
	if errors.Is(exit, exec.ErrNotFound) || errors.Is(exit, fs.ErrNotExist) {
		return fmt.Errorf("%s is not installed; %s", program, remedies[strings.ToLower(filepath.Base(program))])
	}
	if line, _, _ := strings.Cut(strings.TrimSpace(log), "\n"); line != "" {
		return errors.New(strings.TrimRight(line, ".:\r "))
	}
	return cmp.Or(exit, errors.New("it ended"))
}
