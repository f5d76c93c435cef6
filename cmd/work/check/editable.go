package check

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ragtime/cmd/repo/project"
)

// editableInstalls returns a PYTHONPATH, if a Python on the PATH has the user's checkout installed as editable.
// Tests would else import the checkout's code, and pass whatever the commit does to it.
func (r *run) editableInstalls() variables {
	existing := project.Resolver(r.home)
	inCheckout := regexp.MustCompile(`(?m)(?:^|['"])` + regexp.QuoteMeta(r.repo.Git.Dir) + `(/[^'"\r\n]*)?(?:['"\r]|$)`)
	var dirs []string
	prefixes := []string{r.env.get("HOME") + "/.local"} // of pip install --user
	for _, programs := range filepath.SplitList(r.env.get("PATH")) {
		// Those of the system are no user's to install in.
		if programs = existing(programs); filepath.Base(programs) == "bin" && !slices.Contains([]string{"/bin", "/usr/bin"}, programs) && existing(programs+"/python3") != "" {
			prefixes = append(prefixes, filepath.Dir(programs))
		}
	}
	for _, prefix := range prefixes {
		lib := existing(prefix + "/lib")
		versions, _ := os.ReadDir(lib) // what cannot be read, Python cannot
		for _, version := range versions {
			if !strings.HasPrefix(version.Name(), "python") {
				continue
			}
			packages := existing(filepath.Join(lib, version.Name(), "site-packages"))
			files, _ := os.ReadDir(packages)
			for _, file := range files {
				// The one lists folders to search, and the other, which setuptools writes, the packages themselves.
				isList, isFinder := strings.HasSuffix(file.Name(), ".pth"), strings.HasSuffix(file.Name(), "_finder.py")
				if !file.Type().IsRegular() || !isList && !isFinder {
					continue
				}
				text, _ := os.ReadFile(filepath.Join(packages, file.Name()))
				if isFinder {
					text = regexp.MustCompile(`(?m)^MAPPING.*`).Find(text)
				}
				for _, found := range inCheckout.FindAllSubmatch(text, -1) {
					dir := filepath.Join("/", string(found[1]))
					if isFinder {
						dir = filepath.Dir(dir)
					}
					if dir = filepath.Join(r.top, dir); !slices.Contains(dirs, dir) {
						dirs = append(dirs, dir)
					}
				}
			}
		}
	}
	if len(dirs) == 0 {
		return nil
	}
	return variables{"PYTHONPATH=" + strings.Join(append(filepath.SplitList(r.env.get("PYTHONPATH")), dirs...), ":")}
}
