package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/jetcap/jetcap/cmd/jetcap/internal/cli"
	"github.com/jetcap/jetcap/cmd/jetcap/internal/settings"
)

// command is one of jetcap's verbs, with its flags and the work that reads them.
type command struct {
	cli.Command
	act action
}

type action func(ctx context.Context, c *console, args []string) error

// commands returns the table, with no flag set yet. The help, the settings, the
// completion and the man page all follow from it.
func commands() []command {
	files := cli.Value{Kind: cli.File}
	source := cli.Value{Kind: cli.File, List: cameraList}
	return []command{
		declare(captionCommand, cli.Command{Name: "caption", Arguments: "FILE|DIR|-...", Summary: "Caption pictures and video files", Operand: files}),
		declare(liveCommand, cli.Command{Name: "live", Arguments: "[SOURCE]", Summary: "Caption a camera or a stream until it ends", Operand: source, Setting: "source"}),
		declare(serveCommand, cli.Command{Name: "serve", Summary: "Serve the page and the HTTP API, without a camera"}),
		declare(templatesCommand, cli.Command{Name: "templates", Arguments: "[TEMPLATE]", Summary: "List the tags and presets, or explain one template", Operand: cli.Value{List: presetList}}),
		declare(trainCommand, cli.Command{Name: "train", Arguments: "--data FILE --out DIR", Summary: "Train a model by EM"}),
		declare(trainTaggerCommand, cli.Command{Name: "train-tagger", Arguments: "--out FILE DATA...", Summary: "Train a part-of-speech tagger", Operand: files}),
		declare(quantizeCommand, cli.Command{Name: "quantize", Arguments: "[MODEL] --out FILE", Summary: "Turn a checkpoint into an int8 model", Operand: files}),
		declare(evalCommand, cli.Command{Name: "eval", Arguments: "--data FILE", Summary: "Score a model, or a COCO results file"}),
		declare(infoCommand, cli.Command{Name: "info", Arguments: "[MODEL]", Summary: "Describe a model file", Operand: files, Setting: "model"}),
		declare(pullCommand, cli.Command{Name: "pull", Summary: "Download and cache the encoder"}),
		declare(camerasCommand, cli.Command{Name: "cameras", Summary: "List the cameras and their modes"}),
		declare(doctorCommand, cli.Command{Name: "doctor", Arguments: "[SOURCE]", Summary: "Check the device, the model and the camera", Operand: source, Setting: "source", Follows: "live"}),
		declare(benchCommand, cli.Command{Name: "bench", Arguments: "[PICTURE]", Summary: "Time each stage of a caption", Operand: files}),
		declare(settingsCommand, cli.Command{Name: "settings", Arguments: "[COMMAND [FLAGS]]", Summary: "Show the settings, and where each comes from", Operand: cli.Value{List: commandList}}),
		declare(completionCommand, cli.Command{Name: "completion", Arguments: strings.Join(cli.Shells, "|"), Summary: "Print the script that completes these commands in a shell", Operand: cli.Value{Words: cli.Shells}}),
		declare(manCommand, cli.Command{Name: "man", Summary: "Print the man page, in roff"}),
		declare(versionCommand, cli.Command{Name: "version", Summary: "Print the version"}),
	}
}

// declare has setup add a command's flags. One that has any takes a file of settings.
func declare(setup func(*pflag.FlagSet) action, cmd cli.Command) command {
	flags := pflag.NewFlagSet(cmd.Name, pflag.ContinueOnError)
	flags.SortFlags, flags.Usage, cmd.Flags = false, func() {}, flags
	flags.SetOutput(io.Discard)
	act := setup(flags)
	if flags.HasFlags() {
		flags.String(settings.Flag, "", "take the flags that are not given from `FILE` (default ~/.config/jetcap/settings.toml, or else /etc/jetcap/settings.toml)")
		cli.Typed(flags, settings.Flag)
	}
	return command{cmd, act}
}

// described returns the table without the work.
func described() (all []cli.Command) {
	for _, cmd := range commands() {
		all = append(all, cmd.Command)
	}
	return all
}

// parse returns the command that the first word names, with its flags set from
// the rest. Its error is [pflag.ErrHelp] if they ask for help.
func parse(words []string) (command, error) {
	var names []string
	for _, cmd := range commands() {
		if cmd.Name == words[0] {
			return cmd, cmd.parseFlags(words[1:])
		}
		names = append(names, cmd.Name)
	}
	if strings.HasPrefix(words[0], "-") {
		return command{}, usagef("the command comes before its flags, as in jetcap live --demo: see jetcap help")
	}
	if near := settings.Suggest(words[0], names); near != "" {
		return command{}, usagef("there is no command %q: did you mean %s?", words[0], near)
	}
	return command{}, usagef("there is no command %q: see jetcap help", words[0])
}

func (cmd command) parseFlags(words []string) error {
	err := cmd.Flags.Parse(words)
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return err
	}
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usagef("--%s cannot be %q: %s", bad.GetFlag().Name, bad.GetValue(), settings.Remedy(bad.GetFlag(), bad.Unwrap()))
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near := settings.Suggest(unknown.GetSpecifiedName(), names); near != "" {
			return usagef("%v: did you mean --%s?", err, near)
		}
	}
	return usagef("%v: see jetcap %s --help", err, cmd.Name)
}

func (cmd command) printHelp(w io.Writer) {
	if !cmd.Flags.HasFlags() {
		fmt.Fprintf(w, "%s.\n\nusage: %s\n", cmd.Summary, strings.TrimSpace("jetcap "+cmd.Name+" "+cmd.Arguments))
		return
	}
	const noise = "[=true|false]" // which pflag puts after every switch
	usage := strings.TrimSpace("jetcap " + cmd.Name + " [FLAGS] " + cmd.Arguments)
	list := strings.ReplaceAll(cmd.Flags.FlagUsagesWrapped(100), noise, strings.Repeat(" ", len(noise)))
	fmt.Fprintf(w, "%s.\n\nusage: %s\n\n%s\n", cmd.Summary, usage, strings.TrimRight(list, "\n"))
}

func printCommands(w io.Writer) {
	fmt.Fprint(w, "jetcap captions pictures and cameras, in the grammar that you choose.\n\nusage: jetcap COMMAND [FLAGS]\n\n")
	for _, cmd := range commands() {
		fmt.Fprintf(w, "  %-13s %s\n", cmd.Name, cmd.Summary)
	}
	fmt.Fprint(w, "\nSee jetcap COMMAND --help for its flags. A flag such as --min-gap may also be given as the\n"+
		"variable JETCAP_MIN_GAP, or as the key min-gap in ~/.config/jetcap/settings.toml.\n")
}
