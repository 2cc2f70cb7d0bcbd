package api

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"

	"shelfd/internal/httpapi"
	"shelfd/internal/maintenance"
	"shelfd/internal/maintenance/disk"
	"shelfd/internal/version"
	"shelfd/store"
	"shelfd/web"
)

type system struct {
	Version  string             `json:"version"`
	Platform string             `json:"platform"`
	DataDir  string             `json:"data_dir"`
	Config   string             `json:"config"`
	Disk     disk.Space         `json:"disk"`
	Clock    maintenance.Clock  `json:"clock"`
	Archive  archiveView        `json:"archive"`
	Backups  []store.BackupFile `json:"backups"`
}

type archiveView struct {
	Events   int64  `json:"events"`
	Bytes    int64  `json:"bytes"`
	MaxBytes int64  `json:"max_bytes"`
	MaxAgeS  int64  `json:"max_age_s"`
	Mode     string `json:"mode"`
	Epoch    string `json:"epoch"`
}

func (s *Services) systemRoutes() []web.Route {
	downloading := make(chan struct{}, 1)
	return []web.Route{
		{Method: http.MethodGet, Path: "/api/v1/system", Role: web.RoleAdmin, Handler: s.getSystem},
		{Method: http.MethodGet, Path: "/api/v1/backup", Role: web.RoleAdmin, Handler: func(w http.ResponseWriter, r *http.Request) error {
			select {
			case downloading <- struct{}{}:
				defer func() { <-downloading }()
				return s.sendBackup(w, r)
			default:
				return httpapi.Errorf(http.StatusTooManyRequests, "a backup is being downloaded; try again when it has finished")
			}
		}},
	}
}

func (s *Services) getSystem(w http.ResponseWriter, r *http.Request) error {
	space, err := disk.Measure(s.Store.Dir())
	if err != nil {
		return err
	}
	usage, err := s.Store.Usage(r.Context())
	if err != nil {
		return err
	}
	oldest, err := s.Store.Oldest(r.Context())
	if err != nil {
		return err
	}
	file := s.Settings.File()
	return httpapi.Write(w, system{
		Version: version.String(), Platform: runtime.GOOS + "/" + runtime.GOARCH, DataDir: s.Store.Dir(), Config: file.File(),
		Disk: space, Clock: maintenance.ReadClock(), Backups: s.Store.Backups(),
		Archive: archiveView{
			Events: s.Store.Head() - oldest + 1, Bytes: usage.UsedBytes, MaxBytes: file.Archive.MaxSize.Bytes,
			MaxAgeS: int64(file.Archive.MaxAge.Seconds()), Mode: string(file.Archive.Mode), Epoch: s.Store.Epoch(),
		},
	})
}

// sendBackup copies to a file first, so that a slow browser never holds the archive open.
func (s *Services) sendBackup(w http.ResponseWriter, r *http.Request) error {
	path := filepath.Join(s.Store.Dir(), "download.db")
	os.Remove(path) // a crash may have left one
	if err := maintenance.RoomForBackup(r.Context(), s.Store, s.Store.Dir()); err != nil {
		return httpapi.Errorf(http.StatusInsufficientStorage, "%v", err)
	}
	if err := s.Store.Backup(r.Context(), path); err != nil {
		return err
	}
	defer os.Remove(path)
	w.Header().Set("Content-Type", "application/vnd.sqlite3")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="shelfd-%s.db"`, time.Now().Format(time.DateOnly)))
	r.Header.Del("Range") // each request makes another file, so parts of two would not fit together
	http.ServeFile(w, r, path)
	return nil
}

func (s *Services) UpkeepWarnings() (all []Warning) {
	status := s.Keeper.Status()
	if status.Squeezed {
		all = append(all, Warning{
			"disk_nearly_full", fmt.Sprintf("The disk is nearly full (%s free), so the oldest history is making room.", humanize.Bytes(uint64(status.Disk.FreeBytes))),
			"Free some space on the box's disk.",
		})
	}
	if status.Oversize {
		all = append(all, Warning{
			"archive_oversize", "The archive is over its size limit, and nothing more in it may be deleted.",
			"Bring waiting destinations back on the Upstream page, or raise archive.max_size.",
		})
	}
	if status.BackupFault != nil {
		all = append(all, Warning{"backup_failed", "The last scheduled backup failed.", status.BackupFault.Error()})
	}
	if !maintenance.ReadClock().Plausible {
		all = append(all, Warning{"clock_wrong", "The box's clock is wrong, so events carry the wrong date.", "Connect the box to the internet for a minute, or set its clock."})
	}
	return all
}
