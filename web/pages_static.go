package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"runtime/debug"
	"time"

	"shelfd/internal/fault"
)

//go:embed templates static locales
var embedded embed.FS

const (
	// buildPath tells an open page whether the appliance has been upgraded under it.
	buildPath       = "/static/build"
	kioskWorkerPath = "/static/pages/kiosk/worker.js"
)

// kioskWordsPath gives a kiosk its words in the language that the brand chooses, which may not be the page's.
var kioskWordsPath = regexp.MustCompile(`^/static/words/([a-z]+)/kiosk\.json$`)

// staticFiles serves the scripts, styles and icons.
type staticFiles struct {
	// build differs between any two releases. It is every file's ETag.
	build string
}

func loadStaticFiles() (staticFiles, error) {
	sum := sha256.New()
	if info, ok := debug.ReadBuildInfo(); ok {
		_, _ = io.WriteString(sum, info.String()) // a hash never fails
	}
	err := fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := embedded.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(sum, file)
		return err
	})
	return staticFiles{hex.EncodeToString(sum.Sum(nil)[:8])}, err
}

func (staticFiles) has(address string) bool {
	info, err := fs.Stat(embedded, address[1:])
	return err == nil && !info.IsDir()
}

func (s staticFiles) serve(w http.ResponseWriter, r *http.Request) error {
	if r.URL.Path == buildPath {
		_, _ = io.WriteString(w, s.build) // the client has gone
		return nil
	}
	address := r.URL.Path
	if language := kioskWordsPath.FindStringSubmatch(address); language != nil {
		address = "/locales/" + language[1] + "/kiosk.json"
	}
	if !s.has(address) {
		return fault.New(fault.NotFound, "not_found", "there is no such file").
			WithFix("reload the page")
	}
	file, err := embedded.Open(address[1:])
	if err != nil {
		return err
	}
	defer file.Close()
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", `"`+s.build+`"`)
	if r.URL.Path == kioskWorkerPath {
		w.Header().Set("Service-Worker-Allowed", "/kiosk")
	}
	if path.Ext(r.URL.Path) == ".js" {
		// Windows' registry may say text/plain, which a browser will not run.
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	}
	http.ServeContent(w, r, r.URL.Path, time.Time{}, file.(io.ReadSeeker))
	return nil
}
