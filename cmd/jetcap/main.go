// Jetcap captions pictures and live cameras in sentences whose grammar follows a
// part-of-speech template, and trains the models that do so.
//
// Run jetcap help for the commands.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/pflag"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, newConsole(), os.Args[1:]))
}

// The exit statuses.
const (
	exitDone = iota
	exitFailed
	exitUsage
)

func run(ctx context.Context, c *console, args []string) int {
	if len(args) == 0 {
		printCommands(c.stderr)
		return exitUsage
	}
	switch {
	case slices.Contains([]string{"help", "-h", "--help"}, args[0]):
		if len(args) == 1 {
			printCommands(c.stdout)
			return exitDone
		}
		args = []string{args[1], "--help"}
	case args[0] == "--version":
		args = []string{"version"}
	case args[0] == "__complete":
		return c.exit(complete(args[1:]).Print(c.stdout))
	}
	for _, arg := range args {
		c.hide(arg)
	}
	cmd, err := parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		cmd.printHelp(c.stdout)
		return exitDone
	case err != nil:
		return c.exit(err)
	}
	return c.exit(cmd.run(ctx, c))
}
