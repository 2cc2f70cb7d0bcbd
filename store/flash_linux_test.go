package store_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// flash models what storage promises: a file holds what it held at its last
// flush, and any sector written since may or may not have arrived.
//
// It learns of flushes by wrapping SQLite's own VFS. The driver's VFS in Go has
// no shared memory, and so could not run the archive as the product does.
var flash struct {
	sync.Mutex
	dir     string
	flushed map[string][]byte

	open     openMethod
	sync     syncMethod
	wrappers map[uintptr]uintptr
}

type (
	openMethod = func(tls *libc.TLS, vfs, name, file uintptr, flags int32, outFlags uintptr) int32
	syncMethod = func(tls *libc.TLS, file uintptr, flags int32) int32
)

// recast reads a value as another type: SQLite keeps pointers and functions as integers.
func recast[To, From any](value From) To { return *(*To)(unsafe.Pointer(&value)) }

// watchFlushes follows the files that are opened in dir from now on.
func watchFlushes(t *testing.T, dir string) {
	tls := libc.NewTLS()
	defer tls.Close()
	vfs := recast[*sqlite3.Tsqlite3_vfs](sqlite3.Xsqlite3_vfs_find(tls, 0))
	flash.dir = dir
	flash.flushed = map[string][]byte{}
	flash.wrappers = map[uintptr]uintptr{}
	flash.open = recast[openMethod](vfs.FxOpen)
	vfs.FxOpen = recast[uintptr](openWatched)
	t.Cleanup(func() { vfs.FxOpen = recast[uintptr](flash.open) })
}

func openWatched(tls *libc.TLS, vfs, name, file uintptr, flags int32, outFlags uintptr) int32 {
	result := flash.open(tls, vfs, name, file, flags, outFlags)
	if result != sqlite3.SQLITE_OK || !strings.HasPrefix(libc.GoString(name), flash.dir) {
		return result
	}
	flash.Lock()
	defer flash.Unlock()
	opened := recast[*sqlite3.Tsqlite3_file](file)
	if flash.wrappers[opened.FpMethods] == 0 {
		methods := *recast[*sqlite3.Tsqlite3_io_methods](opened.FpMethods)
		flash.sync = recast[syncMethod](methods.FxSync)
		methods.FxSync = recast[uintptr](syncWatched)
		wrapper := libc.Xmalloc(tls, libc.Tsize_t(unsafe.Sizeof(methods)))
		*recast[*sqlite3.Tsqlite3_io_methods](wrapper) = methods
		flash.wrappers[opened.FpMethods] = wrapper
	}
	opened.FpMethods = flash.wrappers[opened.FpMethods]
	return result
}

func syncWatched(tls *libc.TLS, file uintptr, flags int32) int32 {
	flash.Lock()
	defer flash.Unlock()
	path := libc.GoString(recast[*sqlite3.TunixFile](file).FzPath)
	content, err := os.ReadFile(path)
	if err != nil {
		return sqlite3.SQLITE_IOERR_FSYNC
	}
	// A new archive is flushed under another name, then renamed.
	flash.flushed[strings.Replace(filepath.Base(path), ".part", "", 1)] = content
	return flash.sync(tls, file, flags)
}

// cutPower gives a directory holding what the watched one would hold if the power failed now.
func cutPower(t *testing.T, dice *rand.Rand) (dir string) {
	const sector = 4096
	flash.Lock()
	defer flash.Unlock()
	dir = t.TempDir()
	arrives := dice.Float64() * float64(dice.IntN(2))
	for _, name := range []string{"shelfd.db", "shelfd.db-wal"} {
		written, err := os.ReadFile(filepath.Join(flash.dir, name))
		require.NoError(t, err)
		survives := append([]byte{}, flash.flushed[name]...)
		for at := 0; at < len(written); at += sector {
			if end := min(at+sector, len(written)); dice.Float64() < arrives {
				survives = append(survives, make([]byte, max(0, end-len(survives)))...)
				copy(survives[at:], written[at:end])
			}
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), survives, 0o600))
	}
	return dir
}
