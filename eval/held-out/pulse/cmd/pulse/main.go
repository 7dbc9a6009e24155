package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"os/signal"
	"syscall"
	"time"

	"example.com/pulse/internal/config"
	"example.com/pulse/internal/history"
	"example.com/pulse/internal/probe"
	"example.com/pulse/internal/web"
)

func main() {
	path := flag.String("config", "pulse.json", "the file that lists the targets")
	flag.Parse()
	settings, err := config.Load(*path)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	store := history.NewStore()
	for _, target := range settings.Targets {
		go probe.Watch(ctx, target, store.Add)
	}
	server := &http.Server{Addr: settings.Listen, Handler: web.Routes(store, settings.Token)}
	go drainOnExit(ctx, server)
	log.Print(server.ListenAndServe())
}

// drainOnExit lets open requests finish before the server shuts down.
func drainOnExit(ctx context.Context, server *http.Server) {
	<-ctx.Done()
	deadline, cancel := context.WithTimeout(context.Background(), 8*time.Second)
	defer cancel()
	server.Shutdown(deadline)
}
