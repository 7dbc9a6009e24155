// Preloaded into server-everything, which listens on every interface and has no setting for that.
const { Server } = require("node:net");

const { listen } = Server.prototype;
Server.prototype.listen = function (port, ready) {
  this.once("listening", () => process.send(this.address()));
  return listen.call(this, Number(port), "127.0.0.1", ready);
};
