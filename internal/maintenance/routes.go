package maintenance

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/internal/plumbing/disk"
	"shelfd/internal/plumbing/version"
	"shelfd/store"
	"shelfd/web"
)

// Routes serves the System page.
func (s *Service) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/system", web.RoleAdmin, "The box, its disk, clock, archive and backups", s.getSystem),
		httpapi.Raw("GET /api/v1/backup", web.RoleAdmin, "Download a backup, one at a time", backupType, s.sendBackup),
	}
}

const backupType = "application/vnd.sqlite3"

type system struct {
	Version  string             `json:"version"`
	Platform string             `json:"platform"`
	DataDir  string             `json:"data_dir"`
	Config   string             `json:"config" doc:"The config file's path"`
	Disk     disk.Space         `json:"disk"`
	Clock    Clock              `json:"clock"`
	Archive  archiveUse         `json:"archive"`
	Backups  []store.BackupFile `json:"backups"`
}

type archiveUse struct {
	Events   int64  `json:"events"`
	Bytes    int64  `json:"bytes"`
	MaxBytes int64  `json:"max_bytes"`
	MaxAgeS  int64  `json:"max_age_s"`
	Mode     string `json:"mode"`
	Epoch    string `json:"epoch"`
}

func (s *Service) getSystem(ctx context.Context, _ httpapi.None) (system, error) {
	space, err := disk.Measure(s.Store.Dir())
	if err != nil {
		return system{}, err
	}
	usage, err := s.Store.Usage(ctx)
	if err != nil {
		return system{}, err
	}
	oldest, err := s.Store.Oldest(ctx)
	if err != nil {
		return system{}, err
	}
	return system{
		Version:  version.String(),
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
		DataDir:  s.Store.Dir(),
		Config:   s.ConfigFile,
		Disk:     space,
		Clock:    ReadClock(),
		Backups:  s.Store.Backups(),
		Archive: archiveUse{
			Events:   s.Store.Head() - oldest + 1,
			Bytes:    usage.UsedBytes,
			MaxBytes: s.Archive.MaxSize.Bytes,
			MaxAgeS:  int64(s.Archive.MaxAge.Seconds()),
			Mode:     string(s.Archive.Mode),
			Epoch:    s.Store.Epoch(),
		},
	}, nil
}

// sendBackup copies to a file first, so that a slow browser never holds the archive open.
func (s *Service) sendBackup(w http.ResponseWriter, r *http.Request, _ httpapi.None) error {
	if !s.downloading.TryLock() {
		return fault.New(fault.TooMany, "", "a backup is being downloaded").WithFix("try again when it has finished")
	}
	defer s.downloading.Unlock()
	path := filepath.Join(s.Store.Dir(), "download.db")
	os.Remove(path) // a crash may have left one
	if err := checkRoomForBackup(r.Context(), s.Store, s.Store.Dir()); err != nil {
		return err
	}
	if err := s.Store.Backup(r.Context(), path); err != nil {
		return err
	}
	defer os.Remove(path)
	w.Header().Set("Content-Type", backupType)
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="shelfd-%s.db"`, time.Now().Format(time.DateOnly)))
	r.Header.Del("Range") // each request makes another file, so parts of two would not fit together
	http.ServeFile(w, r, path)
	return nil
}
