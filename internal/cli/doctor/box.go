package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"

	"shelfd/internal/maintenance"
	"shelfd/internal/plumbing/disk"
	"shelfd/store"
)

const (
	// slowFlush makes a pick-up's two flushes noticeable on a kiosk.
	slowFlush = 100 * time.Millisecond
	// Below fullBytes a commit may fail; below lowBytes the disk is about to fill.
	fullBytes = 1 << 20
	lowBytes  = 200 << 20
)

func (e *examination) checkClock() {
	clock := maintenance.ReadClock()
	now := clock.Time.Format("2006-01-02 15:04 MST")
	switch {
	case !clock.Plausible:
		e.report(Finding{"clock", Fault, "it says " + now + ", so events carry the wrong date", "Connect the box to the internet for a minute, or run: sudo date -s 'YYYY-MM-DD HH:MM'"})
	case !clock.Synchronized && runtime.GOOS == "linux":
		e.report(Finding{"clock", Warning, "it says " + now + ", but nothing keeps it right", "Run: sudo timedatectl set-ntp true. A box that is often offline needs a clock with a battery."})
	default:
		e.pass("clock", "%s", now)
	}
}

func (e *examination) checkDirectory() (usable bool) {
	dir := e.file.DataDir
	err := os.MkdirAll(dir, 0o750)
	var info fs.FileInfo
	if err == nil {
		_, err = os.ReadDir(dir)
	}
	if err == nil {
		info, err = os.Stat(dir)
	}
	switch {
	case err != nil:
		e.report(Finding{"data directory", Fault, err.Error(), "Run with sudo, or set data_dir to a directory that this user owns."})
	case info.Mode().Perm()&0o002 != 0 && runtime.GOOS != "windows":
		e.report(Finding{"data directory", Warning, "every user of the box may change " + dir, "Run: chmod 750 " + dir})
	default:
		e.pass("data directory", "%s", dir)
	}
	return err == nil
}

func (e *examination) checkDisk() {
	const freeSpace = "Free some space, lower backup.keep or archive.max_size, or move data_dir to a larger disk."
	space, err := disk.Measure(e.file.DataDir)
	room := fmt.Sprintf("%s free of %s", humanize.Bytes(uint64(space.FreeBytes)), humanize.Bytes(uint64(space.TotalBytes)))
	switch {
	case err != nil:
		e.report(Finding{"disk", Fault, err.Error(), "Put data_dir on a local disk."})
	case space.FreeBytes < fullBytes:
		e.report(Finding{"disk", Fault, "it is full: " + room, freeSpace})
		return
	case space.FreeBytes < lowBytes:
		e.report(Finding{"disk", Warning, "it is nearly full: " + room, freeSpace})
	default:
		e.pass("disk", "%s", room)
	}
	switch took, err := disk.FlushTime(e.file.DataDir); {
	case err != nil:
		e.report(Finding{"flush", Fault, err.Error(), "Run with sudo. If that fails too, the disk is read-only or worn out: replace it and restore a backup."})
	case took > slowFlush:
		e.report(Finding{"flush", Warning, fmt.Sprintf("a flush takes %s, so screens lag", took.Round(time.Millisecond)), "Use an A2-class card, eMMC or an SSD."})
	default:
		e.pass("flush", "a flush takes %s", took.Round(10*time.Microsecond))
	}
}

func (e *examination) checkArchive(ctx context.Context) (usable bool) {
	archive, err := store.OpenReadOnly(e.file.DataDir, e.file.Path(e.file.Backup.Dir))
	if errors.Is(err, fs.ErrNotExist) {
		e.pass("archive", "none yet")
		return true
	}
	var usage store.Usage
	if err == nil {
		defer archive.Close()
		err = archive.Verify(ctx)
	}
	if err == nil {
		usage, err = archive.Usage(ctx)
	}
	if err != nil {
		e.fail("archive", err)
		return false
	}
	e.pass("archive", "sound; %s, last event number %d", humanize.Bytes(uint64(usage.UsedBytes)), archive.Head())
	if loss, lost := archive.LastLoss(); lost {
		warning := maintenance.DescribeLoss(loss)
		e.report(Finding{"archive", Warning, warning.Message, warning.Fix})
		e.toldOfLoss = true
	}
	if backups := archive.Backups(); len(backups) > 0 {
		newest := backups[len(backups)-1]
		e.pass("backups", "the newest is %s, made %s", newest.Path, humanize.Time(newest.Time))
	} else if e.file.Backup.Keep == 0 {
		e.report(Finding{"backups", Warning, "scheduled backups are off", "Set backup.keep, or run shelfd backup FILE regularly."})
	}
	return true
}

func (e *examination) checkPorts() {
	for _, port := range []struct{ key, address string }{
		{"listen", e.file.Listen}, {"broker.listen", e.file.Broker.Listen}, {"web.https_listen", e.file.Web.HTTPSListen},
	} {
		if port.address == "" {
			continue
		}
		listener, err := net.Listen("tcp", port.address)
		if err != nil {
			e.report(Finding{"port " + port.address, Fault, err.Error(), "Stop the program that uses it, or change " + port.key + " in the config to a free port above 1023."})
			continue
		}
		listener.Close()
		e.pass("port "+port.address, "free")
	}
}
