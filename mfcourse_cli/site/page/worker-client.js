// The client of worker.js. The worker starts on first use and runs one check at a time.

const pythonWorker = {
  get isIdle() {
    return Boolean(this.worker) && !this.resolveCheck;
  },

  runCheck(request, onProgress) {
    if (this.resolveCheck) this.terminate();
    return new Promise(resolve => {
      let printed = "";
      this.isRunning = false; // true once Python has loaded and the answer has started
      this.resolveCheck = verdict => {
        this.resolveCheck = null;
        resolve({ ...verdict, printed });
      };
      const handleFailure = () =>
        this.terminate("Not checked.", this.isRunning ? "Python crashed, possibly out of memory. It restarts at the next check." : LOAD_ERROR_MESSAGE);
      try {
        this.worker ??= new Worker("assets/python/worker.js", { type: "module" });
      } catch {
        return handleFailure();
      }
      this.worker.onerror = handleFailure;
      this.worker.onmessage = ({ data }) => {
        this.isRunning ||= data.running;
        if (data.verdict) this.resolveCheck(data.verdict);
        else if ("failure" in data) handleFailure();
        else if ("output" in data) printed += data.output;
        else onProgress(data);
      };
      this.worker.postMessage(request);
    });
  },

  terminate(heading = "Stopped.", message = this.isRunning ? "If your code has a loop, check that it can end." : "Your code had not started.") {
    this.worker?.terminate();
    this.worker = null;
    this.resolveCheck?.({ status: "unchecked", heading, message });
  },
};
