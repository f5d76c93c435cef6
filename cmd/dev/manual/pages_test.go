package main

import (
	"strings"
	"testing"

	"ragtime/cmd/command"
)

func TestTheManPageKeepsWhatLooksLikeMarkup(t *testing.T) {
	const help = "It prints <U+001B> for *.go and a*, and <shell id>."
	nothing := func(*command.Call, command.NoArgs) error { return nil }
	table := command.Table{command.New(command.Spec{Name: "show", Summary: "Show `a<b`", Help: help}, nothing)}
	if page := strings.ReplaceAll(string(manPage(table)), `\&`, ""); !strings.Contains(page, help) || !strings.Contains(page, "a<b") {
		t.Errorf("the page is:\n%s", page)
	}
}
