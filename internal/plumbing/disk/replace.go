package disk

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile replaces a file that only its owner may read. A power cut leaves the old one or the new, whole.
func WriteFile(path string, data []byte) error {
	temporary := path + ".new"
	if err := os.WriteFile(temporary, data, 0o600); err != nil {
		return err
	}
	return Replace(path, temporary)
}

// Replace puts a finished file in path's place, and returns once that is on disk.
func Replace(path, finished string) error {
	if err := sync(finished, os.O_RDWR); err != nil {
		return err
	}
	if err := os.Rename(finished, path); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// SyncDir returns once the names in a directory are on disk.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" { // it has no such call
		return nil
	}
	return sync(dir, os.O_RDONLY)
}

func sync(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
