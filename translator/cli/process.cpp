#include "cli/process.h"

#include "cli/errors.h"
#include "cli/files.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <sstream>

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace freshet::cli {
namespace {

// Under OMP_PROC_BIND, loading the OpenMP library pins this process to one core, and whatever it
// starts would inherit that. Only .preinit_array runs early enough to see the cores it was given.
cpu_set_t given_cores;

void note_given_cores(int /*argc*/, char** /*argv*/, char** /*envp*/) {
    sched_getaffinity(0, sizeof given_cores, &given_cores);
}

[[gnu::used, gnu::section(".preinit_array")]] const auto before_libraries = &note_given_cores;

/// Gives their number.
std::size_t use_given_cores() {
    sched_setaffinity(0, sizeof given_cores, &given_cores);
    return static_cast<std::size_t>(std::max(CPU_COUNT(&given_cores), 1));
}

volatile std::sig_atomic_t caught_signal = 0;

/// While one exists, a fatal signal only sets caught_signal and interrupts waitpid.
class SignalTrap {
public:
    SignalTrap() {
        struct sigaction trap{};
        trap.sa_handler = [](int signal) { caught_signal = signal; };
        for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
            sigaction(signal, nullptr, &previous_[signal]);
            if (previous_[signal].sa_handler != SIG_IGN) sigaction(signal, &trap, nullptr);
        }
    }
    SignalTrap(const SignalTrap&) = delete;
    SignalTrap& operator=(const SignalTrap&) = delete;
    ~SignalTrap() {
        for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
    }

private:
    std::map<int, struct sigaction> previous_;
};

std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

Words environment_of(const Job& job) {
    Words own = job.variables;
    if (!job.directory.empty()) own.emplace_back("TMPDIR=.");
    Words variables = own;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        const auto is_same = [text = std::string_view(*variable)](const std::string& other) {
            return text.starts_with(other.substr(0, other.find('=') + 1));
        };
        if (std::ranges::none_of(own, is_same)) variables.emplace_back(*variable);
    }
    return variables;
}

pid_t spawn(const Job& job) {
    Words command = job.command;
    Words variables = environment_of(job);
    const std::vector<char*> argv = pointers_to(command);
    const std::vector<char*> envp = pointers_to(variables);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, job.log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!job.directory.empty()) {
        posix_spawn_file_actions_addchdir_np(&actions, job.directory.c_str());
    }
    pid_t child = 0;
    const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), envp.data());
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) give_up("cannot run '{}': {}", command.front(), std::strerror(failure));
    return child;
}

/// The jobs that are running. None outlives this.
class Children {
public:
    Children() = default;
    Children(const Children&) = delete;
    Children& operator=(const Children&) = delete;
    ~Children() {
        for (const auto& [child, job] : running_) {
            kill(child, SIGTERM);
            while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
        }
    }

    [[nodiscard]] std::size_t size() const { return running_.size(); }
    void start(const Job& job) { running_.emplace(spawn(job), &job); }

    /// Whether the next to end succeeded.
    bool wait_for_one() {
        while (caught_signal == 0) {
            int status = 0;
            const pid_t child = waitpid(-1, &status, 0);
            if (child < 0 && errno != EINTR) {
                give_up("cannot wait for another program: {}", std::strerror(errno));
            }
            const auto ended = running_.extract(child);
            if (ended.empty() || caught_signal != 0) continue;
            if (WIFSIGNALED(status)) {
                give_up("'{}' was ended by a signal: {}", ended.mapped()->command.front(),
                        strsignal(WTERMSIG(status)));
            }
            return WEXITSTATUS(status) == 0;
        }
        throw Interrupted(caught_signal);
    }

private:
    std::map<pid_t, const Job*> running_;
};

} // namespace

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

fs::path find_program(const std::string& name) {
    const auto can_run = [](const fs::path& file) {
        return access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file);
    };
    if (name.find('/') != std::string::npos) return can_run(name) ? name : "";
    std::istringstream directories(environment_variable("PATH"));
    for (std::string directory; std::getline(directories, directory, ':');) {
        if (can_run(fs::path(directory) / name)) return fs::path(directory) / name;
    }
    return {};
}

bool run_jobs(const std::vector<Job>& jobs) {
    const std::size_t cores = use_given_cores();
    const SignalTrap trap;
    Children children;
    bool succeeded = true;
    for (const Job& job : jobs) {
        if (children.size() == cores) succeeded = children.wait_for_one();
        if (!succeeded) break;
        children.start(job);
    }
    while (children.size() > 0) succeeded = children.wait_for_one() && succeeded;
    return succeeded;
}

void become(const fs::path& program, Words arguments) {
    use_given_cores();
    execv(program.c_str(), pointers_to(arguments).data());
    give_up("cannot run '{}': {}", program.string(), std::strerror(errno));
}

} // namespace freshet::cli
