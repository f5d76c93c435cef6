package risk

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ragtime/assets"
	"ragtime/rules/yamlfile"
)

// A pattern is one regular expression, or a list of which any may match.
type pattern []*regexp.Regexp

func (p *pattern) UnmarshalYAML(unmarshal func(any) error) error {
	var texts []string
	if unmarshal(&texts) != nil {
		texts = []string{""}
		if err := unmarshal(&texts[0]); err != nil {
			return err
		}
	}
	for _, text := range texts {
		compiled, err := regexp.Compile(text)
		if err != nil {
			return err
		}
		*p = append(*p, compiled)
	}
	return nil
}

func (p pattern) match(text string) bool {
	return slices.ContainsFunc(p, func(r *regexp.Regexp) bool { return r.MatchString(text) })
}

// knownPatterns are those of assets/risks.yaml, which says what each is for.
type knownPatterns struct {
	TestName    pattern  `yaml:"test_name"`
	TestClass   pattern  `yaml:"test_class"`
	TestFolder  pattern  `yaml:"test_folder"`
	TestModule  pattern  `yaml:"test_module"`
	TestStart   pattern  `yaml:"test_start"`
	Scaffold    pattern  `yaml:"scaffold"`
	Runners     []runner `yaml:"runners"`
	Prose       pattern  `yaml:"prose"`
	Idle        pattern  `yaml:"idle"`
	Skips       pattern  `yaml:"skips"`
	Constraint  pattern  `yaml:"constraint"`
	UnrunFolder pattern  `yaml:"unrun_folder"`
	RustSkip    pattern  `yaml:"rust_skip"`
	Settings    pattern  `yaml:"settings"`
	Release     pattern  `yaml:"release"`
	ReleaseItem pattern  `yaml:"release_item"`
	Attributes  pattern  `yaml:"attributes"`
	SecretName  pattern  `yaml:"secret_name"`
	NotSecret   pattern  `yaml:"not_secret"`
	Secrets     pattern  `yaml:"secrets"`
}

var patterns = sync.OnceValue(func() *knownPatterns {
	p := new(knownPatterns)
	file, err := yamlfile.Parse("risks.yaml", []byte(assets.Risks))
	if err == nil {
		err = file.Decode(p)
	}
	if err != nil {
		panic(fmt.Sprint("the built-in patterns cannot be read: ", err))
	}
	return p
})

// namesTest reports whether test runners would find a file by its name.
func namesTest(file string) bool {
	return patterns().TestName.match(strings.ToLower(path.Base(file))) || patterns().TestClass.match(file)
}

func isTest(file string) bool {
	lower := strings.ToLower(file)
	return (namesTest(file) || patterns().TestFolder.match(lower)) && !patterns().Settings.match(lower)
}
