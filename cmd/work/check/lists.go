package check

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"ragtime/assets"
	"ragtime/rules/yamlfile"
)

const onMacOS = runtime.GOOS == "darwin"

// knownLists are those of assets/checks.yaml, which says what each is for.
type knownLists struct {
	Defaults       map[string]string `yaml:"defaults"`
	Tools          []tool            `yaml:"tools"`
	Keep           []string          `yaml:"keep"`
	KeepTemporary  []string          `yaml:"keep_temporary"`
	Temporary      []string          `yaml:"temporary"`
	MacOSTemporary []string          `yaml:"macos_temporary"`
	Devices        []string          `yaml:"devices"`
	MacOSDevices   []string          `yaml:"macos_devices"`
	Sockets        []string          `yaml:"sockets"`
	Credentials    []string          `yaml:"credentials"`
	Installed      []string          `yaml:"installed"`
	Logins         []string          `yaml:"logins"`
	Settings       []string          `yaml:"settings"`
	Login          string            `yaml:"login"`
	Withheld       []string          `yaml:"withheld"`
	Passing        []string          `yaml:"passing"`
}

type tool struct {
	Name      string   `yaml:"name"`
	Manifests []string `yaml:"manifests"`
	Caches    []string `yaml:"caches"`
	MacOS     []string `yaml:"macos"`
}

var lists = sync.OnceValue(func() (l knownLists) {
	file, err := yamlfile.Parse("checks.yaml", []byte(assets.Checks))
	if err == nil {
		err = file.Decode(&l)
	}
	if err != nil {
		panic(fmt.Sprint("the built-in lists cannot be read: ", err))
	}
	if onMacOS {
		l.Temporary, l.Devices = append(l.Temporary, l.MacOSTemporary...), append(l.Devices, l.MacOSDevices...)
		for i, t := range l.Tools {
			l.Tools[i].Caches = append(t.Caches, t.MacOS...)
		}
	}
	return l
})

// variables are a program's, as NAME=VALUE. Of two with one name, the later counts.
type variables []string

func (v variables) get(name string) string {
	for _, entry := range slices.Backward(v) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// expand returns a path of the lists or of the settings in full, or "" if it has a variable with no value.
func (v variables) expand(text string) string {
	if text == "~" || strings.HasPrefix(text, "~/") {
		text = "$HOME" + text[1:]
	}
	known := true
	text = os.Expand(text, func(name string) string {
		value, _, _ := strings.Cut(v.get(name), ":") // as in GOPATH, the first of a list
		switch fallback := lists().Defaults[name]; {
		case name == "CACHE" && onMacOS:
			value = v.expand("$HOME/Library/Caches")
		case name == "CACHE":
			value = v.expand("$XDG_CACHE_HOME")
		case value == "" && fallback != "":
			value = v.expand(fallback)
		}
		known = known && value != ""
		return value
	})
	if !known || !filepath.IsAbs(text) {
		return ""
	}
	return filepath.Clean(text)
}

// isListed reports whether a variable, or its name, matches one of the patterns.
func isListed(patterns []string, variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the patterns are built in
		return matched
	})
}
