package main

import (
	"fmt"
	"testing"

	"github.com/jetcap/jetcap/cmd/jetcap/internal/cli"
	"github.com/jetcap/jetcap/internal/api"
)

func TestCommandsAndFlagsAreThosePromised(t *testing.T) {
	var found []string
	for _, cmd := range described() {
		found = append(found, cmd.Name)
		for _, flag := range cli.All(cmd.Flags) {
			found = append(found, fmt.Sprintf("%s --%s %s", cmd.Name, flag.Name, flag.Value.Type()))
			if flag.Shorthand != "" {
				found = append(found, fmt.Sprintf("%s --%s is also -%s", cmd.Name, flag.Name, flag.Shorthand))
			}
		}
	}
	api.Check(t, "../../internal/api/commands.txt", found)
}
