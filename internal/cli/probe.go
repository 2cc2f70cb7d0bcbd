package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	profiles "shelfd/firmware-profiles"
	"shelfd/internal/config"
	"shelfd/internal/devices/hotplug"
	"shelfd/internal/httpapi/control"
	"shelfd/readers"
)

func probeCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:   "probe [PORT]",
		Short: "Find the profile and baud rate of a serial reader or scale",
		Long: "Find the profile and baud rate of the device on a serial port, or on every USB serial port.\n" +
			"It listens first, and sends only commands that change nothing. A till's printer may still print them.",
		Args: cobra.MaximumNArgs(1),
		RunE: runProbe,
	})
}

// portProber is a running serve, which knows its readers' ports, or else this process.
type portProber struct {
	list  func() ([]string, error)
	probe func(path string) (hotplug.Port, error)
}

func runProbe(command *cobra.Command, paths []string) error {
	file, err := loadConfig(command)
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(command)
	defer stop()
	prober := ownProber(ctx, file)
	if client, err := control.Connect(ctx, file.DataDir); err == nil {
		prober = servedProber(ctx, client)
	}
	if len(paths) == 0 {
		if paths, err = prober.list(); err != nil {
			return err
		}
	}
	if len(paths) == 0 {
		return fmt.Errorf("no serial port matches %s; plug the device in, or name its port. "+
			"If the port vanishes just after plugging in, remove the braille service brltty", strings.Join(file.SerialPorts, " or "))
	}
	command.PrintErrf("Probing %s, which can take half a minute.\n", printable(strings.Join(paths, ", ")))
	ports := make([]hotplug.Port, len(paths))
	var group errgroup.Group
	for i, path := range paths {
		group.Go(func() (err error) {
			ports[i], err = prober.probe(absolutePort(path))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return printPorts(command, ports)
}

// absolutePort is for serve, whose directory is not ours. A URL and a name like COM3 stay as they are.
func absolutePort(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && !strings.Contains(path, "://") && !strings.HasPrefix(strings.ToUpper(path), "COM") {
		return absolute
	}
	return path
}

// ownProber needs no data directory, so that probing works before anything is set up.
func ownProber(ctx context.Context, file config.Config) portProber {
	known, _ := profiles.Load(file.UserProfiles()) // a broken file costs only its own profile
	manager := readers.NewManager(readers.Options{})
	return portProber{
		list: func() (paths []string, _ error) {
			for _, port := range manager.Ports(file.SerialPorts, nil) {
				paths = append(paths, port.Path)
			}
			return paths, nil
		},
		probe: func(path string) (hotplug.Port, error) {
			port := hotplug.Port{Port: manager.Port(path, nil)}
			err := port.Settle(readers.Probe(ctx, port.Path, known))
			return port, err
		},
	}
}

func servedProber(ctx context.Context, client *control.Client) portProber {
	return portProber{
		list: func() (paths []string, _ error) {
			list, err := control.Get[hotplug.PortList](ctx, client, "/api/v1/ports")
			for _, port := range list.Ports {
				paths = append(paths, port.Path)
			}
			return paths, err
		},
		probe: func(path string) (hotplug.Port, error) {
			return control.Send[hotplug.Port](ctx, client, http.MethodPost, "/api/v1/probe", hotplug.ProbeRequest{Port: path})
		},
	}
}

func printPorts(command *cobra.Command, ports []hotplug.Port) error {
	err := printRows(command, ports, []string{"PORT", "PROFILE", "BAUD", "READER", "DEVICE"}, func(port hotplug.Port) []string {
		baud := ""
		if port.Baud != 0 {
			baud = strconv.Itoa(port.Baud)
		}
		return []string{port.Path, port.Profile, baud, port.Reader, port.Device}
	})
	found := false
	for i, port := range ports {
		found = found || port.Profile != ""
		switch {
		case port.Fault != nil:
			command.PrintErrln(printable(port.Fault.Error()))
		case port.State == hotplug.Found && port.Reader == "" && !wantsJSON(command):
			command.PrintErrf("\nAdd it in the browser, or in the config file:\n\n[[reader]]\nname = \"r%d\"\nprofile = %q\nurl = %q\nbaud = %d\n", i+1, port.Profile, port.URL, port.Baud)
		}
	}
	if err == nil && !found {
		return errors.New("no reader or scale was found")
	}
	return err
}
