package server

import (
	"errors"

	"ragtime/cmd/command"
)

func attach(*command.Call, *remote, string) error { return errors.New("this build has no UI") }
