// Command shelfd turns a store's RFID and sensor shelves into pick-up events.
package main

import (
	"os"

	"shelfd/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
