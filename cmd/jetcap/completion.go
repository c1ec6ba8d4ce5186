package main

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/jetcap/jetcap/camera"
	"github.com/jetcap/jetcap/cmd/jetcap/internal/cli"
	"github.com/jetcap/jetcap/decoder"
	"github.com/jetcap/jetcap/runtime"
)

// The lists of choices that are made when a shell asks.
const (
	commandList = "commands"
	presetList  = "presets"
	cameraList  = "cameras"
)

func completionCommand(*pflag.FlagSet) action {
	return func(_ context.Context, c *console, args []string) error {
		if len(args) == 1 {
			if script, ok := cli.Script(strings.ToLower(path.Base(args[0]))); ok { // $SHELL is a path
				_, err := c.stdout.Write(script)
				return err
			}
		}
		return usagef("give one of the shells %s", strings.Join(cli.Shells, ", "))
	}
}

// complete returns what the last of the words after jetcap may be.
func complete(words []string) cli.Completion {
	all := described()
	if len(words) < 2 || len(words) == 2 && words[0] == "help" {
		return cli.Completion{Choices: append(commandChoices(all), cli.Choice{Word: "help", Meaning: "List the commands"})}
	}
	cmd, ok := cli.Find(all, words[0])
	if !ok {
		return cli.Completion{}
	}
	// An unfinished line has mistakes, and the flags before the first still count.
	_ = cmd.Flags.Parse(words[1 : len(words)-1])
	if inner := cmd.Flags.Args(); cmd.Operand.List == commandList && len(inner) > 0 {
		return complete(append(inner, words[len(words)-1]))
	}
	completion := cli.Complete(cmd, words[1:])
	switch completion.List {
	case commandList:
		completion.Choices = commandChoices(all)
	case presetList:
		completion.Choices = slices.Concat(completion.Choices, presetChoices(cmd))
	case cameraList:
		for _, d := range camera.List() {
			completion.Choices = append(completion.Choices, cli.Choice{Word: d.Source, Meaning: d.Name})
		}
	}
	return completion
}

func commandChoices(all []cli.Command) (choices []cli.Choice) {
	for _, cmd := range all {
		choices = append(choices, cli.Choice{Word: cmd.Name, Meaning: cmd.Summary})
	}
	return choices
}

// presetChoices has the user's own too, if the files that lead to them are sound.
func presetChoices(cmd cli.Command) (choices []cli.Choice) {
	if sources, err := loadSettings(&console{stderr: io.Discard}, cmd.Flags); err == nil {
		_, _, _ = sources.Apply(cmd)
	}
	file, _ := cmd.Flags.GetString("presets")
	presets, err := runtime.Presets(file)
	if err != nil {
		presets = decoder.Presets()
	}
	for _, p := range presets {
		choices = append(choices, cli.Choice{Word: p.Name, Meaning: p.Summary()})
	}
	return choices
}
