package main

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"strings"

	"github.com/spf13/pflag"

	"github.com/jetcap/jetcap/internal/fspath"
	"github.com/jetcap/jetcap/runtime"
)

// checks run in this order. Each may use what those before it found.
var checks = []struct {
	name string
	run  func(*doctor, context.Context) finding
}{
	{"board", onHost(checkBoard)},
	{"jetpack", onHost(checkRelease)},
	{"mode", onHost(checkPowerMode)},
	{"power", onHost(checkPower)},
	{"heat", onHost(checkHeat)},
	{"memory", onHost(checkMemory)},
	{"access", onHost(checkGPUAccess)},
	{"load", onHost(checkGPULoad)},
	{"gpu", onHost(checkGPU)},
	{"kernels", (*doctor).checkKernels},
	{"device", (*doctor).checkDevice},
	{"model", (*doctor).checkModel},
	{"encoder", (*doctor).checkEncoder},
	{"video", (*doctor).checkVideo},
	{"camera", (*doctor).checkCamera},
	{"save", (*doctor).checkSave},
	{"caption", (*doctor).checkCaption},
	{"speech", (*doctor).checkSpeech},
	{"earpiece", onHost(checkBluetooth)},
}

// doctor is one run of jetcap doctor.
type doctor struct {
	opts   runtime.Options
	source sourceFlags
	save   string
	speech speechFlags

	// What the checks have found so far.
	hasDevice, hasModel, hasEncoder bool
	side                            int // of the encoder's input
	frame                           image.Image
}

// finding is the outcome of a check. The zero value means that it did not apply.
type finding struct {
	Check  string  `json:"check"`
	Status verdict `json:"status"`
	Detail string  `json:"detail"`
	Remedy string  `json:"remedy,omitempty"`
}

type verdict string

const (
	verdictOK   verdict = "ok"
	verdictWarn verdict = "warn" // some uses will not work, or not yet
	verdictFail verdict = "fail"
)

func healthy(format string, args ...any) finding {
	return finding{Status: verdictOK, Detail: fmt.Sprintf(format, args...)}
}

func lacking(detail, remedy string) finding {
	return finding{Status: verdictWarn, Detail: detail, Remedy: remedy}
}

func faulty(err error, remedy string) finding {
	return finding{Status: verdictFail, Detail: strings.ReplaceAll(err.Error(), "\n", "; "), Remedy: remedy}
}

func doctorCommand(flags *pflag.FlagSet) action {
	var (
		d     doctor
		where runtimeFlags
	)
	flags.StringVar(&d.save, "save", "", "write what the model sees to `FILE`, as PNG or, if it is named so, JPEG")
	d.source.add(flags)
	d.speech.add(flags, true, "say a test phrase, unless given as --speak=false")
	asJSON := flags.Bool("json", false, "print one JSON object a line")
	where.addModel(flags)
	return func(ctx context.Context, c *console, args []string) (err error) {
		d.opts, err = where.options(c)
		if err := cmp.Or(err, d.source.parse(c, args), d.speech.check()); err != nil {
			return err
		}
		if fspath.Same(d.save, d.source.name) {
			return usagef("--save would overwrite the source %s: choose another name", d.save)
		}
		if *asJSON {
			return d.run(ctx, func(f finding) error { return c.printJSON(f) })
		}
		return d.run(ctx, c.printFinding)
	}
}

func (d *doctor) run(ctx context.Context, show func(finding) error) (outcome error) {
	for _, check := range checks {
		f := check.run(d, ctx)
		if err := ctx.Err(); err != nil {
			return err
		}
		if f == (finding{}) {
			continue
		}
		if f.Check = check.name; f.Status == verdictFail {
			outcome = errReported
		}
		if err := show(f); err != nil {
			return err
		}
	}
	return outcome
}

func (c *console) printFinding(f finding) error {
	const row = "%-5s %-8s %s\n"
	_, err := fmt.Fprintf(c.stdout, row, f.Status, f.Check, printable(f.Detail))
	if err == nil && f.Remedy != "" {
		_, err = fmt.Fprintf(c.stdout, row, "", "", "remedy: "+printable(f.Remedy))
	}
	return err
}
