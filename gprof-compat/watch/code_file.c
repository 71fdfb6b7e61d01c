#include "watch/code_file.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../lib/process/outside_view.h"
#include "symbols/build_id.h"
#include "watch/remote_memory.h"

enum { MAX_COPIED_SIZE = 1 << 30 };

#define NATIVE_CLASS (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32)

/* Only a regular file is opened: the path is the watched process's to choose. */
static Elf *open_if_same(const char *path, const uint8_t *head)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    uint8_t found[CODE_FILE_HEAD];
    bool is_same = pread(descriptor, found, sizeof found, 0) == sizeof found &&
                   memcmp(found, head, sizeof found) == 0;
    Elf *elf = is_same ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
    if (elf)
        elf_cntl(elf, ELF_C_FDREAD);
    close(descriptor);
    return elf;
}

/* For the vDSO, and a file that has been deleted or replaced since it was loaded. */
static Elf *copy_from_memory(pid_t thread, uintptr_t base, const uint8_t *head)
{
    ElfW(Ehdr) header;
    memcpy(&header, head, sizeof header);
    size_t table_size = header.e_phnum * sizeof(ElfW(Phdr));
    g_autofree ElfW(Phdr) *segments = g_malloc(table_size);
    if (!remote_read(thread, base + header.e_phoff, segments, table_size))
        return NULL;
    GByteArray *image = g_byte_array_new();
    uintptr_t bias = 0;
    for (size_t i = 0; i < header.e_phnum; i++) {
        const ElfW(Phdr) *segment = &segments[i];
        if (segment->p_type != PT_LOAD || segment->p_flags & PF_W ||
            segment->p_offset > MAX_COPIED_SIZE || segment->p_filesz > MAX_COPIED_SIZE)
            continue;
        if (!image->len)
            bias = base - (segment->p_vaddr - segment->p_offset);
        g_byte_array_set_size(image, MAX(image->len, segment->p_offset + segment->p_filesz));
        remote_read(thread, bias + segment->p_vaddr, image->data + segment->p_offset,
                    segment->p_filesz);
    }
    size_t size = image->len;
    if (size < sizeof header) {
        g_byte_array_unref(image);
        return NULL;
    }
    /* Section headers are not loaded. */
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    memcpy(image->data, &header, sizeof header);
    return elf_memory((char *)g_byte_array_free(image, FALSE), size);
}

static void find_runtime_view(struct code_file *file, const GElf_Phdr *segment)
{
    Elf_Data *notes = elf_getdata_rawchunk(file->elf, (int64_t)segment->p_offset, segment->p_filesz,
                                           segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note;
    size_t at = 0, name = 0, contents = 0;
    while (notes && (at = gelf_getnote(notes, at, &note, &name, &contents))) {
        const char *bytes = notes->d_buf;
        int32_t distance = 0;
        if (note.n_type != OUTSIDE_VIEW_NOTE_TYPE || note.n_descsz != sizeof distance ||
            note.n_namesz != sizeof OUTSIDE_VIEW_NOTE_NAME ||
            memcmp(bytes + name, OUTSIDE_VIEW_NOTE_NAME, note.n_namesz) != 0)
            continue;
        memcpy(&distance, bytes + contents, sizeof distance);
        file->runtime_view = segment->p_vaddr + contents + distance;
    }
}

static void read_segments(struct code_file *file)
{
    bool has_loaded = false;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_NOTE)
            find_runtime_view(file, &segment);
        if (segment.p_type != PT_LOAD)
            continue;
        if (!has_loaded)
            file->head_address = segment.p_vaddr - segment.p_offset;
        has_loaded = true;
        if (segment.p_flags & PF_X && !file->code_end) {
            file->code_start = segment.p_vaddr;
            file->code_file_offset = segment.p_offset;
        }
        if (segment.p_flags & PF_X)
            file->code_end = segment.p_vaddr + segment.p_memsz;
    }
}

static struct code_file *open_code_file(struct task_id task, uintptr_t base, const char *path,
                                        const uint8_t *head)
{
    g_autofree char *as_it_sees_it = g_strconcat(task_path(task, "root").text, path, NULL);
    Elf *elf = open_if_same(path, head);
    if (!elf)
        elf = open_if_same(as_it_sees_it, head);
    if (!elf)
        elf = copy_from_memory(task.thread, base, head);
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header))
        return NULL;
    struct code_file *file = g_new0(struct code_file, 1);
    file->path = g_strdup(path);
    file->build_id = read_build_id(elf);
    memcpy(file->head, head, sizeof file->head);
    file->machine = header.e_machine;
    file->elf = elf;
    file->unwind_data = dwarf_getcfi_elf(elf);
    file->rules = g_hash_table_new(NULL, NULL);
    file->frame_shapes = g_hash_table_new(NULL, NULL);
    read_segments(file);
    return file;
}

struct code_file *code_file_at(struct task_id task, uintptr_t base, const char *path)
{
    static GHashTable *known; /* by head and path */
    if (!known) {
        elf_version(EV_CURRENT);
        known = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    }
    uint8_t head[CODE_FILE_HEAD];
    if (!remote_read(task.thread, base, head, sizeof head) || memcmp(head, ELFMAG, SELFMAG) != 0 ||
        head[EI_CLASS] != NATIVE_CLASS)
        return NULL;
    g_autoptr(GBytes) key =
        g_string_free_to_bytes(g_string_append_len(g_string_new(path), (char *)head, sizeof head));
    struct code_file *file = g_hash_table_lookup(known, key);
    if (!file && (file = open_code_file(task, base, path, head)))
        g_hash_table_insert(known, g_steal_pointer(&key), file);
    return file;
}

const uint8_t *code_file_bytes(const struct code_file *file, uintptr_t start, uintptr_t end)
{
    size_t size = 0;
    const char *contents = elf_rawfile(file->elf, &size);
    GElf_Phdr segment;
    for (int i = 0; contents && start <= end && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && start >= segment.p_vaddr &&
            end - segment.p_vaddr <= segment.p_filesz && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset)
            return (const uint8_t *)contents + segment.p_offset + (start - segment.p_vaddr);
    }
    return NULL;
}
