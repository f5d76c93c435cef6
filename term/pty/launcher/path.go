package launcher

import (
	"cmp"
	"errors"
	"os"
	"syscall"
)

// lookPath finds a program as a shell does. See the package's comment for why os/exec is not used.
func lookPath(name string) (string, error) {
	if len(split(name, '/')) > 1 {
		return name, checkProgram(name)
	}
	if list := os.Getenv("PATH"); list != "" {
		for _, dir := range split(list, ':') {
			if path := cmp.Or(dir, ".") + "/" + name; checkProgram(path) == nil {
				return path, nil
			}
		}
	}
	return "", errors.New("executable file not found in $PATH")
}

func checkProgram(path string) error {
	const mayRun = 1 // X_OK
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return syscall.EISDIR
	}
	return syscall.Access(path, mayRun)
}

func split(text string, separator byte) (parts []string) {
	start := 0
	for i := range len(text) {
		if text[i] == separator {
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}
