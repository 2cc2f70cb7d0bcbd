package testrig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// built holds, by build tags, the binaries that this test process has brought up to date.
var built sync.Map

// Binary builds shelfd with the given tags, and with -race if the test has it. Test packages share
// the file, in the module's ignored .build directory, so it is linked once and only when stale.
func Binary(t testing.TB, tags ...string) string {
	t.Helper()
	name := strings.Join(append([]string{"shelfd"}, tags...), "-")
	once, _ := built.LoadOrStore(name, sync.OnceValues(func() (string, error) { return build(name, tags) }))
	path, err := once.(func() (string, error))()
	require.NoError(t, err)
	return path
}

// Root is the module's directory.
func Root() string { return root }

// root is found at start, before any test changes its directory.
var root = func() string {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "."
	}
	return filepath.Dir(strings.TrimSpace(string(module)))
}()

// DependOnSource opens the module's directories, so that go test does not reuse
// a result from before a change to code that the test builds but does not import.
func DependOnSource() error {
	return fs.WalkDir(os.DirFS(Root()), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
}

func build(name string, tags []string) (string, error) {
	if raceDetector {
		name += "-race"
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	if err := DependOnSource(); err != nil {
		return "", err
	}
	path := filepath.Join(Root(), ".build", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	command := exec.Command("go", "build", "-buildvcs=false", fmt.Sprintf("-race=%t", raceDetector),
		"-tags", strings.Join(tags, ","), "-o", path, ".")
	command.Dir = Root()
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build shelfd: %w\n%s", err, output)
	}
	return path, nil
}
