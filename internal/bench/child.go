package bench

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/prometheus/procfs"

	"shelfd/internal/fault"
)

// child is a program that runs for one measurement. What it prints goes to a file.
type child struct {
	command *exec.Cmd
	output  string
	ended   chan struct{}
}

func startChild(dir string, environment []string, program string, args ...string) (*child, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		path, err = exec.LookPath(filepath.Join("/usr/sbin", program))
	}
	if err != nil {
		return nil, fault.New(fault.Unusable, "", "%s is not installed", program).WithFix("install mosquitto and mosquitto-clients")
	}
	output, err := os.CreateTemp(dir, "output-")
	if err != nil {
		return nil, err
	}
	defer output.Close()
	c := &child{command: exec.Command(path, args...), output: output.Name(), ended: make(chan struct{})}
	c.command.Env = append(os.Environ(), environment...)
	c.command.Stdout = output
	c.command.Stderr = output
	if err := c.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = c.command.Wait() // await tells of an early end
		close(c.ended)
	}()
	return c, nil
}

func (c *child) stop() {
	_ = c.command.Process.Kill() // it may have ended
	<-c.ended
}

// await is the package's await, which also ends if the child does.
func (c *child) await(ctx context.Context, what string, done func() bool) (err error) {
	waited := await(ctx, what, func() bool {
		select {
		case <-c.ended:
			said, _ := os.ReadFile(c.output)
			err = fmt.Errorf("%s ended before %s: %.500s", filepath.Base(c.command.Path), what, said)
			return true
		default:
			return done()
		}
	})
	return cmp.Or(err, waited)
}

func (c *child) outputBytes() int {
	info, err := os.Stat(c.output)
	if err != nil {
		return 0
	}
	return int(info.Size())
}

// usage works on Linux only.
func (c *child) usage() (cpuSeconds, peakMiB float64, err error) {
	process, err := procfs.NewProc(c.command.Process.Pid)
	if err != nil {
		return 0, 0, err
	}
	stat, err := process.Stat()
	if err != nil {
		return 0, 0, err
	}
	status, err := process.NewStatus()
	return stat.CPUTime(), float64(status.VmHWM) / (1 << 20), err
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port, listener.Close()
}
